package dev.kedge.internal.state.change;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.StateStore;
import dev.kedge.autoconfigure.KedgeChangeAutoConfiguration;
import dev.kedge.internal.assembly.Assembly;
import dev.kedge.internal.assembly.ChangeFeature;
import dev.kedge.internal.spi.Resets;
import dev.kedge.internal.spi.Warnings;
import dev.kedge.internal.state.Cluster;
import dev.kedge.internal.state.Cluster.Replica;
import dev.kedge.internal.state.Shop;
import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/** Releases of one application, one after another or side by side, on a virtual clock. */
abstract class Releases {

    @RegisterExtension
    final Cluster cluster = new Cluster().with("kedge.idle-timeout=1d");

    @ImportAutoConfiguration(KedgeChangeAutoConfiguration.class)
    static class Comparing {}

    Replica start(Class<?>... bolts) {
        return cluster.start(Stream.concat(Stream.of(Comparing.class, Shop.Orders.class), Stream.of(bolts))
                .toArray(Class<?>[]::new));
    }

    /** It records no topology. */
    Replica startFirstRelease(Class<?> bolt) {
        return cluster.start(Shop.Orders.class, bolt);
    }

    void stop(Replica replica) {
        replica.bean(Assembly.class).stop();
        replica.kill();
    }

    /** An order of 100 for the merchant "m" at each of these seconds. */
    void order(int... seconds) {
        for (int second : seconds) {
            cluster.topic("orders")
                    .send(new Shop.Order(
                            "o" + second,
                            "m",
                            100,
                            Cluster.START.minusSeconds(3_600).plusSeconds(second)));
        }
        cluster.runFor(2);
    }

    /** Empties the bolt, and replays all records to it. */
    void reset(Replica replica, String bolt) {
        cluster.reset(replica, Instant.EPOCH, bolt);
        Resets resets = replica.bean(Resets.class);
        assertThat(cluster.clock.await(
                        () -> resets.status().orElseThrow().phase().equals("done"), Duration.ofMinutes(2)))
                .isTrue();
    }

    static List<String> troubles(Replica replica) {
        return Stream.concat(
                        replica.bean(ChangeFeature.class).troubles().stream(),
                        replica.bean(Warnings.class).troubles().stream())
                .toList();
    }

    static <T> Optional<T> state(Replica replica, String bolt, Class<T> type) {
        return replica.bean(StateStore.class).get(bolt, "m", type);
    }

    /** The setting that a warning offers. */
    static String setting(String property, String warning) {
        Matcher found = Pattern.compile("kedge\\.state\\.changes\\." + property + "=[\\w.-]+-\\p{XDigit}{6}")
                .matcher(warning);
        if (!found.find()) {
            throw new AssertionError("No " + property + " in: " + warning);
        }
        return found.group();
    }

    StateRow record() {
        return cluster.store.rows(new Namespace("shop/", Namespace.Kind.PARKED), null, 100).stream()
                .filter(row -> row.key().contains("__topology"))
                .findFirst()
                .orElseThrow();
    }
}
