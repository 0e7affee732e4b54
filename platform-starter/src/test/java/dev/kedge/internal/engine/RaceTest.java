package dev.kedge.internal.engine;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.scheduler.ThreadScheduler;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Two threads meet at the one point where a lock-free piece could go wrong, again and again, each a few nanoseconds
 * earlier or later. {@link StressTest} covers more ground, but seldom hits gaps this narrow.
 */
@Timeout(120)
class RaceTest {

    /** Rounds are counted in time, since a busy machine may seldom run both threads at once. */
    private static final Duration EACH = ofMillis(800);

    private record Round(Runnable one, Runnable other, Runnable check) {}

    @Test
    void ofTwoLastAcksExactlyOneCompletesTheTree() throws Exception {
        race(() -> {
            Tree tree = new Tree(null, this, null, 0, 0, 0);
            tree.begin(5 ^ 9);
            boolean[] completed = new boolean[2];
            return new Round(
                    () -> completed[0] = tree.ack(5),
                    () -> completed[1] = tree.ack(9),
                    () -> assertThat(completed[0]).isNotEqualTo(completed[1]));
        });
    }

    @Test
    void aWriterGetsTheRoomThatTheReaderMakesOrIsWoken() throws Exception {
        race(() -> {
            Mailbox<String> mailbox = new Mailbox<>(1, () -> {});
            mailbox.put(new Object[] {"item"}, mailbox.reserve(1, () -> {}));
            AtomicBoolean served = new AtomicBoolean();
            return new Round(
                    () -> served.compareAndSet(false, mailbox.reserve(1, () -> served.set(true)) == 1),
                    mailbox::take,
                    () -> assertThat(served.get()).isTrue());
        });
    }

    @Test
    void ofTwoWhoTryALockExactlyOneGetsIt() throws Exception {
        race(() -> {
            SpinLock lock = new SpinLock();
            boolean[] got = new boolean[2];
            return new Round(
                    () -> got[0] = lock.tryLock(),
                    () -> got[1] = lock.tryLock(),
                    () -> assertThat(got[0]).isNotEqualTo(got[1]));
        });
    }

    @Test
    void aWakeUpThatComesAsAWorkerParksIsNotLost() {
        AtomicLong asked = new AtomicLong();
        AtomicLong answered = new AtomicLong();
        SplittableRandom workersDice = new SplittableRandom(1);
        SplittableRandom dice = new SplittableRandom(2);
        Scheduler.Worker worker = new ThreadScheduler(prefix -> Thread::new, 0).worker("worker", () -> {
            answered.set(asked.get());
            dawdle(workersDice);
            return Scheduler.NEVER;
        });
        worker.start();
        try {
            for (long end = System.nanoTime() + EACH.toNanos(); System.nanoTime() < end; ) {
                long question = asked.incrementAndGet();
                worker.wake();
                assertThat(spinUntil(() -> answered.get() == question))
                        .as("answered")
                        .isTrue();
                dawdle(dice);
            }
        } finally {
            worker.stop();
        }
    }

    private static void race(Supplier<Round> rounds) throws Exception {
        AtomicReference<Round> offered = new AtomicReference<>();
        SplittableRandom dice = new SplittableRandom(1);
        Thread rival = new Thread(() -> {
            SplittableRandom own = new SplittableRandom(2);
            while (spinUntil(() -> offered.get() != null)) {
                dawdle(own);
                offered.get().other().run();
                offered.set(null);
            }
        });
        rival.start();
        try {
            for (long end = System.nanoTime() + EACH.toNanos(); System.nanoTime() < end; ) {
                Round round = rounds.get();
                offered.set(round);
                dawdle(dice);
                round.one().run();
                assertThat(spinUntil(() -> offered.get() == null))
                        .as("the rival's turn")
                        .isTrue();
                round.check().run();
            }
        } finally {
            rival.interrupt();
            rival.join();
        }
    }

    private static void dawdle(SplittableRandom dice) {
        for (int spins = dice.nextInt(16); spins > 0; spins--) {
            Thread.onSpinWait();
        }
    }

    /** False after an interrupt. Parking would put microseconds between the two threads. */
    private static boolean spinUntil(BooleanSupplier condition) {
        for (long spins = 0; !condition.getAsBoolean(); spins++) {
            if (Thread.currentThread().isInterrupted()) {
                return false;
            }
            if (spins > 10_000) {
                LockSupport.parkNanos(1);
            }
        }
        return true;
    }
}
