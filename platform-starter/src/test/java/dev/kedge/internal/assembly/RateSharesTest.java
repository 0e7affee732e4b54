package dev.kedge.internal.assembly;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.engine.Rate;
import dev.kedge.internal.engine.RateLimiter;
import dev.kedge.internal.engine.Rig;
import dev.kedge.internal.scheduler.VirtualScheduler;
import dev.kedge.internal.spi.GroupSizes;
import dev.kedge.internal.spi.TroubleLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** G14, between replicas that each call as often as they may. */
class RateSharesTest {

    private static final int RATE = 50;
    private static final long SECOND = ofSeconds(1).toNanos();

    private VirtualScheduler clock = new VirtualScheduler(0, Rig.START);
    private final List<Replica> replicas = new ArrayList<>();
    private final List<Long> calls = new ArrayList<>();

    private final class Replica implements GroupSizes {

        final RateLimiter limiter = new RateLimiter(new Rate(RATE, ofSeconds(1)));
        final TroubleLog troubles = new TroubleLog();
        final RateShares shares = new RateShares("orders", List.of(limiter), this, clock, troubles);
        boolean member = true;
        boolean running = true;
        boolean answered = true;
        long due;

        Replica() {
            troubles.mute();
            replicas.add(this);
        }

        @Override
        public Size sizeOf(String spout) {
            if (!answered) {
                throw new IllegalStateException("no broker");
            }
            long all = replicas.stream().filter(each -> each.member).count();
            return new Size((int) all - (member ? 1 : 0), member);
        }

        void step(long now) {
            if (running && now >= due) {
                due = now + shares.runOnce();
            }
            while (running && limiter.tryAcquire(now)) {
                calls.add(now);
            }
        }
    }

    private void run(Duration time) {
        for (long left = time.toMillis(); left > 0; left -= 5) {
            replicas.forEach(replica -> replica.step(clock.nanoTime()));
            clock.advance(ofMillis(5));
        }
    }

    private long callsInTheLastSecond() {
        return calls.stream().filter(at -> at >= clock.nanoTime() - SECOND).count();
    }

    @Test
    void replicasThatJoinDieFreezeAndLoseTheBrokerAreNeverATenthOverTheRate() {
        for (int seed = 0; seed < 100; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            clock = new VirtualScheduler(seed, Rig.START);
            replicas.clear();
            calls.clear();
            new Replica();
            for (int turn = 0; turn < 12; turn++) {
                disrupt(random);
                run(ofMillis(random.nextInt(3_000)));
            }
            assertThat(IntStream.range(RATE * 11 / 10, calls.size()))
                    .as("seed " + seed)
                    .allMatch(i -> calls.get(i) - calls.get(i - RATE * 11 / 10) >= SECOND);

            replicas.forEach(replica -> replica.member = replica.running = replica.answered = true);
            run(ofSeconds(5));
            assertThat(callsInTheLastSecond()).as("seed " + seed).isBetween(RATE * 8L / 10, (long) RATE);
        }
    }

    private void disrupt(SplittableRandom random) {
        Replica one = replicas.get(random.nextInt(replicas.size()));
        switch (random.nextInt(5)) {
            case 0 -> one.answered = !one.answered;
            case 1 -> {
                // It is silent for a whole session, is expelled, and may wake as a new member before it asks again.
                boolean answered = one.answered;
                one.running = one.answered = false;
                run(ofSeconds(6));
                one.member = false;
                run(ofMillis(random.nextInt(2_000)));
                one.running = random.nextBoolean();
                one.member = one.running && random.nextBoolean();
                one.answered = answered;
            }
            case 2 -> one.member = one.running = true;
            default -> {
                if (replicas.size() < 5) {
                    new Replica();
                }
            }
        }
    }

    @Test
    void aReplicaThatIsAloneStartsAtOnce() {
        new Replica();
        run(ofSeconds(1));

        assertThat(callsInTheLastSecond()).isBetween(48L, 50L);
    }

    @Test
    void aReplicaThatCannotCountTheOthersStopsCallingAndSaysSo() {
        Replica replica = new Replica();
        run(ofSeconds(1));
        replica.answered = false;
        run(ofSeconds(3));
        assertThat(callsInTheLastSecond()).isZero();
        assertThat(replica.troubles.troubles()).singleElement().asString().contains("calls wait", "no broker");

        replica.answered = true;
        replica.member = false;
        run(ofSeconds(31));
        assertThat(replica.troubles.troubles()).singleElement().asString().contains("not in the group of 'orders'");

        replica.member = true;
        run(ofSeconds(2));
        assertThat(replica.troubles.troubles()).isEmpty();
        assertThat(callsInTheLastSecond()).isGreaterThan(45);
    }
}
