package dev.kedge.harness;

import dev.kedge.harness.Fault.Kind;
import dev.kedge.harness.Fault.Target;
import dev.kedge.testbed.KafkaCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Draws rounds of faults. They depend on the seed alone, and every kind comes up before any comes up twice. */
final class FaultSchedule {
    private final Random random;
    private final int replicas;
    private final long longestOutageMillis;
    private final List<Kind> undrawn = new ArrayList<>();

    FaultSchedule(long seed, int replicas, Duration longestOutage) {
        this.random = new Random(seed);
        this.replicas = replicas;
        this.longestOutageMillis = longestOutage.toMillis();
    }

    /** One to three faults on different targets. All have struck before the first is mended. */
    List<Fault> nextRound() {
        if (undrawn.isEmpty()) {
            undrawn.addAll(List.of(Kind.values()));
            Collections.shuffle(undrawn, random);
        }
        int most = 1 + random.nextInt(Target.values().length);
        Map<Target, Kind> kinds = new EnumMap<>(Target.class);
        undrawn.removeIf(kind -> kinds.size() < most && kinds.putIfAbsent(kind.target(), kind) == null);

        // Most rounds are short, so that a run has many.
        long length = random.nextInt(4) == 0
                ? random.nextLong(longestOutageMillis / 2, longestOutageMillis)
                : random.nextLong(longestOutageMillis / 30, longestOutageMillis / 4);
        long strikesEnd = length / 4;
        List<Fault> faults = new ArrayList<>();
        for (Kind kind : kinds.values()) {
            // A replica cannot start without its database, so it is mended last.
            boolean last = kind.target() == Target.REPLICA || kinds.size() == 1;
            faults.add(new Fault(
                    kind,
                    random.nextInt(kind.target() == Target.REPLICA ? replicas : KafkaCluster.REPLICAS),
                    Duration.ofMillis(random.nextLong(strikesEnd)),
                    Duration.ofMillis(last ? length : random.nextLong(strikesEnd, length))));
        }
        return faults;
    }
}
