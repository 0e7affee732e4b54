package dev.kedge.internal.engine;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.scheduler.Scheduler;
import dev.kedge.internal.scheduler.ThreadScheduler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lock-free pieces, each under more threads than there are cores. A lost wake-up shows as a timeout. */
@Timeout(120)
@SuppressWarnings("ThreadPriorityCheck") // Yielding puts a switch of threads where it would do harm.
class StressTest {

    private static final int THREADS = 4;

    private final ExecutorService executor = Executors.newCachedThreadPool();

    private record Numbered(int writer, int number) {

        boolean isDead() {
            return number % 3 == 0;
        }
    }

    @AfterEach
    void endThreads() {
        executor.shutdownNow();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 1024})
    void aMailboxDeliversEachLiveItemOnceAndInOrderWhileItIsSwept(int capacity) throws Exception {
        int each = Math.min(300_000, 6000 * capacity);
        Semaphore readable = new Semaphore(0);
        Mailbox<Numbered> mailbox = new Mailbox<>(capacity, readable::release);
        Future<?> sweeper = executor.submit(() -> {
            while (!Thread.currentThread().isInterrupted()) {
                mailbox.sweep(Numbered::isDead);
                Thread.yield();
            }
        });
        List<Future<?>> writers = inThreads(writer -> write(mailbox, writer, each));

        int[] last = new int[THREADS];
        while (Arrays.stream(last).anyMatch(number -> number < each - 1)) {
            readable.acquire();
            readable.drainPermits();
            for (Numbered item = mailbox.take(); item != null; item = mailbox.take()) {
                if (!item.isDead()) {
                    int expected = last[item.writer()] + (last[item.writer()] % 3 == 2 ? 2 : 1);
                    if (item.number() != expected || mailbox.size() > 2 * capacity) {
                        throw new AssertionError(item + " came in place of " + expected + ", of " + mailbox.size());
                    }
                    last[item.writer()] = expected;
                }
            }
        }

        join(writers);
        assertThat(sweeper).isNotDone();
        assertThat(mailbox.take()).isNull();
        assertThat(mailbox.size()).isZero();
    }

    private static void write(Mailbox<Numbered> mailbox, int writer, int count) throws InterruptedException {
        SplittableRandom random = new SplittableRandom(writer);
        Semaphore writable = new Semaphore(0);
        List<SendBuffer<?>> unflushed = new ArrayList<>();
        SendBuffer<Numbered> buffer = new SendBuffer<>(mailbox, writable::release, unflushed);
        int next = 0;
        int left = 0;
        while (next < count || left > 0) {
            // As a task does, it may add to a backlog, and otherwise waits to be woken.
            if (next < count && (left == 0 || random.nextInt(8) == 0)) {
                for (int burst = Math.min(count, next + 1 + random.nextInt(40)); next < burst; next++) {
                    buffer.add(new Numbered(writer, next));
                }
            } else {
                buffer.sweep(Numbered::isDead);
                writable.acquire();
                writable.drainPermits();
            }
            left = buffer.flush();
        }
    }

    @Test
    void exactlyOneThreadSeesATreesLastAck() throws Exception {
        int count = 300_000;
        int stretch = 2000;
        SplittableRandom random = new SplittableRandom(1);
        long[][] ids = new long[THREADS][];
        Arrays.setAll(ids, thread -> random.longs(count).toArray());
        Tree[] trees = new Tree[count];
        for (int i = 0; i < count; i++) {
            int index = i;
            trees[i] = new Tree(null, this, null, i, 0, 0);
            trees[i].begin(Arrays.stream(ids).mapToLong(own -> own[index]).reduce(0, (a, b) -> a ^ b));
        }
        AtomicIntegerArray unacked = new AtomicIntegerArray(
                IntStream.range(0, count).map(i -> THREADS).toArray());
        AtomicIntegerArray completions = new AtomicIntegerArray(count);
        CyclicBarrier abreast = new CyclicBarrier(THREADS);

        join(inThreads(thread -> {
            SplittableRandom own = new SplittableRandom(100 + thread);
            for (int i = 0; i < count; i++) {
                if (i % stretch == 0) {
                    abreast.await();
                }
                long child = own.nextLong();
                trees[i].add(child);
                boolean early = trees[i].ack(ids[thread][i]);
                unacked.decrementAndGet(i);
                boolean last = trees[i].ack(child);
                completions.addAndGet(i, early || (last && unacked.get(i) > 0) ? 100 : (last ? 1 : 0));
            }
        }));

        assertThat(IntStream.range(0, count).map(completions::get).distinct()).containsExactly(1);
    }

    @Test
    void aSpinLockAdmitsOneThreadAtATime() throws Exception {
        SpinLock lock = new SpinLock();
        long[] guarded = new long[1];

        join(inThreads(thread -> {
            for (int i = 0; i < 300_000; i++) {
                if (thread % 2 == 0 || !lock.tryLock()) {
                    lock.lock();
                }
                long seen = guarded[0];
                if (i % 10_000 == 0) {
                    Thread.yield();
                }
                guarded[0] = seen + 1;
                lock.unlock();
            }
        }));

        assertThat(guarded[0]).isEqualTo(THREADS * 300_000L);
    }

    @Test
    void aWorkerRunsAfterEveryWakeUp() throws Exception {
        Queue<Runnable> requests = new ConcurrentLinkedQueue<>();
        Scheduler scheduler = new ThreadScheduler(prefix -> Thread::new, 0);
        Scheduler.Worker worker = scheduler.worker("worker", () -> {
            for (Runnable request = requests.poll(); request != null; request = requests.poll()) {
                request.run();
            }
            // Widens the gap between its last look and parking.
            Thread.yield();
            return Scheduler.NEVER;
        });
        worker.start();

        try {
            join(inThreads(thread -> {
                Semaphore answered = new Semaphore(0);
                for (int i = 0; i < 2000 * (thread + 1); i++) {
                    requests.add(answered::release);
                    worker.wake();
                    answered.acquire();
                }
            }));
        } finally {
            worker.stop();
        }

        assertThat(scheduler.await(worker::hasEnded, ofSeconds(60))).isTrue();
    }

    @Test
    void aSnapshotOfOpenTreesHasEachTreeThatStayedOpenOnce() throws Exception {
        SplittableRandom random = new SplittableRandom(1);
        Tree lasting = new Tree(null, this, null, 0, 0, 0);
        AtomicReference<Slots<Tree>> watched = new AtomicReference<>(holding(lasting));
        AtomicBoolean writing = new AtomicBoolean(true);
        List<Future<?>> readers = inThreads(thread -> {
            do {
                assertThat(watched.get().snapshot()).doesNotContainNull().containsOnlyOnce(lasting);
                Thread.yield();
            } while (writing.get());
        });

        for (int round = 0; round < 300; round++) {
            Slots<Tree> open = holding(lasting);
            watched.set(open);
            List<Tree> model = new ArrayList<>();
            for (int i = 0; i < 1000; i++) {
                change(open, model, random);
            }
            model.add(lasting);
            assertThat(Set.copyOf(open.snapshot())).isEqualTo(Set.copyOf(model));
            assertThat(open.size()).isEqualTo(model.size());
        }
        writing.set(false);
        join(readers);
    }

    private static Slots<Tree> holding(Tree tree) {
        Slots<Tree> open = new Slots<>();
        tree.moveTo(open.add(tree));
        return open;
    }

    private static void change(Slots<Tree> open, List<Tree> model, SplittableRandom random) {
        Tree fresh = new Tree(null, model, null, 0, 0, 0);
        if (model.isEmpty() || random.nextBoolean()) {
            fresh.moveTo(open.add(fresh));
            model.add(fresh);
            return;
        }
        Tree old = model.remove(random.nextInt(model.size()));
        if (random.nextBoolean()) {
            open.remove(old.slot());
        } else {
            fresh.moveTo(old.slot());
            open.replace(old.slot(), fresh);
            model.add(fresh);
        }
        assertThat(open.holds(old.slot(), old)).isFalse();
    }

    private interface Work {
        void run(int thread) throws Exception;
    }

    private List<Future<?>> inThreads(Work work) {
        return IntStream.range(0, THREADS)
                .<Future<?>>mapToObj(thread -> executor.submit(() -> {
                    work.run(thread);
                    return null;
                }))
                .toList();
    }

    private static void join(List<Future<?>> futures) throws Exception {
        for (Future<?> future : futures) {
            future.get();
        }
    }
}
