package dev.kedge.harness;

import dev.kedge.harness.Fault.Kind;
import dev.kedge.testbed.ChildJvm;
import dev.kedge.testbed.DatabaseServer;
import dev.kedge.testbed.KafkaCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Rounds of random faults on a replicated deployment with steady input. The shop must recover from each round before the
 * next, so that a later restart cannot hide a stall. The script {@code chaos} starts it.
 */
public final class Chaos {
    private static final int REPLICAS = Integer.getInteger("harness.replicas", 2);
    private static final int EVENTS_PER_SECOND = Integer.getInteger("harness.rate", 20);
    private static final Duration LONGEST_OUTAGE = Duration.ofSeconds(Long.getLong("harness.outage", 120));

    private final Shop shop;
    private final FaultInjector injector;
    private final Recovery recovery;
    private final Map<Kind, Integer> faults = new EnumMap<>(Kind.class);
    private final List<Duration> recoveries = new ArrayList<>();

    private Chaos(Shop shop, DatabaseServer database) {
        this.shop = shop;
        this.injector = new FaultInjector(shop, database, REPLICAS);
        this.recovery = new Recovery(shop);
    }

    /** Takes the number of minutes for which new rounds begin. */
    public static void main(String[] args) {
        Duration length = Duration.ofMinutes(Long.parseLong(args[0]));
        if (REPLICAS < 1 || REPLICAS > Shop.PARTITIONS || EVENTS_PER_SECOND < 1 || LONGEST_OUTAGE.toSeconds() < 1) {
            throw new IllegalArgumentException("harness.replicas must be from 1 to " + Shop.PARTITIONS
                    + ", and harness.rate and harness.outage at least 1");
        }
        System.out.println("Seed " + Traffic.SEED);
        List<String> brokerOptions = new ArrayList<>(ChildJvm.QUICK_START);
        brokerOptions.add("-Xmx320m");
        int status = 0;
        try (DatabaseServer database = Shop.DATABASE.create();
                Shop shop = new Shop("chaos", KafkaCluster.replicated(brokerOptions, Shop.PARTITIONS))) {
            shop.distributedOn(database.jdbcUrl())
                    // An outage of Kafka holds up the input, and a partition that went idle would rightly have late
                    // events.
                    .withoutIdleTimeout()
                    .with("shop.count-records", "true")
                    // Short enough for most outages to cause a rebalance, and long enough for a busy machine.
                    .with("spring.kafka.consumer.properties.session.timeout.ms", "20000");
            new Chaos(shop, database).run(length);
        } catch (RuntimeException | AssertionError e) {
            e.printStackTrace(System.out);
            status = 1;
        }
        System.out.println((status == 0 ? "PASSED" : "FAILED") + " with seed " + Traffic.SEED);
        // The shutdown hooks end whatever a failed start has left.
        System.exit(status);
    }

    private void run(Duration length) {
        try (SteadyTraffic traffic =
                new SteadyTraffic(shop, Workload.generate(Traffic.SEED).iterator(), EVENTS_PER_SECOND)) {
            recovery.await(injector.replicas());
            inflictFor(length);
            judge(traffic.finish());
        } finally {
            shop.note("%s rounds survived; the slowest recovery took %s s; faults: %s"
                    .formatted(
                            recoveries.size(),
                            recoveries.stream()
                                    .mapToLong(Duration::toSeconds)
                                    .max()
                                    .orElse(0),
                            faults));
        }
    }

    private void inflictFor(Duration length) {
        FaultSchedule schedule = new FaultSchedule(Traffic.SEED, REPLICAS, LONGEST_OUTAGE);
        long end = System.nanoTime() + length.toNanos();
        while (System.nanoTime() - end < 0) {
            List<Fault> round = schedule.nextRound();
            shop.note("Round " + (recoveries.size() + 1));
            round.forEach(fault -> faults.merge(fault.kind(), 1, Integer::sum));
            injector.run(round);
            Duration took = recovery.await(injector.replicas());
            recoveries.add(took);
            shop.note("Recovered in " + took.toSeconds() + " s");
        }
    }

    private void judge(Workload workload) {
        shop.note(workload.events().size() + " events must give "
                + workload.windows().size() + " windows");
        new Audit(shop, workload)
                .nothingIsLost()
                .windowsAreExact()
                .publishedOnceInOrder()
                .stateIsExact(injector.replicas().get(0))
                .recordsCountOnce(injector.replicas().get(0))
                .repeatedLetters();
        recovery.awaitHealth(injector.replicas());
        shop.note("Every replica is healthy");
    }
}
