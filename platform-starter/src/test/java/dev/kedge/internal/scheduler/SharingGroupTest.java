package dev.kedge.internal.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The test is the watchdog, so it counts inspections where an application would count milliseconds. */
@Timeout(120)
@SuppressWarnings("FutureReturnValueIgnored") // Some requests only hold up their thread.
class SharingGroupTest {

    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final ThreadScheduler real = new ThreadScheduler(this::threadsNamed, 0);

    /** What moves a job back. It stands still, unless a test moves it. */
    private final AtomicLong time = new AtomicLong();

    private final List<Scheduler.Worker> workers = new ArrayList<>();
    private final CountDownLatch released = new CountDownLatch(1);
    private final SharedThreads shared = new SharedThreads(real::nanoTime, threadsNamed("shared"), Parking.SYSTEM, 2);
    private final Scheduler.Group group = groupOn(time::get);

    private ThreadFactory threadsNamed(String prefix) {
        return body -> {
            Thread thread = new Thread(body, prefix);
            thread.setDaemon(true);
            threads.add(thread);
            return thread;
        };
    }

    private Scheduler.Group groupOn(LongSupplier clock) {
        return new SharingGroup(clock, real::worker, shared);
    }

    /** A job that does what it is asked to, once for each request. */
    private final class Probe implements Scheduler.Job {
        final Queue<FutureTask<String>> requests = new ConcurrentLinkedQueue<>();
        final Scheduler.Worker worker;
        volatile Thread first;
        volatile Thread last;

        Probe(Scheduler.Group in) {
            worker = in.worker("own", this);
            workers.add(worker);
            worker.start();
        }

        @Override
        public long runOnce() {
            first = first == null ? Thread.currentThread() : first;
            for (Runnable request = requests.poll(); request != null; request = requests.poll()) {
                request.run();
            }
            return Scheduler.NEVER;
        }

        @Override
        public void finish() {
            last = Thread.currentThread();
        }

        /** Gives the name of the thread that did it. */
        Future<String> ask(Callable<?> action) {
            FutureTask<String> request = new FutureTask<>(() -> {
                action.call();
                return Thread.currentThread().getName();
            });
            requests.add(request);
            worker.wake();
            return request;
        }

        String where() throws Exception {
            return ask(() -> 0).get();
        }
    }

    private Probe sharing() {
        Probe probe = new Probe(group);
        await().until(() -> probe.where().equals("shared"));
        return probe;
    }

    private boolean block() throws InterruptedException {
        released.await();
        return true;
    }

    private long threadsThatBlock() {
        return threads.stream()
                .filter(thread -> LockSupport.getBlocker(thread) != null
                        && LockSupport.getBlocker(thread).getClass().getName().contains("CountDownLatch"))
                .count();
    }

    private static ConditionFactory await() {
        return Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofMinutes(1));
    }

    @AfterEach
    void everyThreadEndsWithTheLastWorker() {
        released.countDown();
        workers.forEach(Scheduler.Worker::stop);
        await().until(() -> threads.stream().noneMatch(Thread::isAlive));
    }

    @Test
    void manyJobsShareNoMoreThreadsThanCores() {
        IntStream.range(0, 40).forEach(job -> sharing());

        assertThat(threads)
                .filteredOn(thread -> thread.getName().equals("shared"))
                .hasSize(2);
    }

    @Test
    void oneInspectionFreesTheJobsThatWaitBehindAnyNumberThatBlockAndThoseThatWouldNext() throws Exception {
        Probe bystander = sharing();
        Probe next = sharing();
        List<Probe> blockers = Stream.generate(this::sharing).limit(20).toList();
        blockers.forEach(blocker -> blocker.ask(this::block));
        await().until(() -> {
            shared.queueDueJobs();
            return threadsThatBlock() == 2;
        });
        Future<String> answer = bystander.ask(() -> 0);

        await().until(shared::isOverdue);

        group.inspect();

        answer.get();
        assertThat(next.where()).isEqualTo("own");
        await().until(() -> threadsThatBlock() == blockers.size());
    }

    @Test
    void aJobThatBlocksWhileNoneWaitsMovesAlone() throws Exception {
        Probe bystander = sharing();
        sharing().ask(this::block);
        await().until(() -> threadsThatBlock() == 1 && !shared.isOverdue());

        group.inspect();

        assertThat(bystander.where()).isEqualTo("shared");
    }

    @Test
    void aJobThatWaitsForASocketMovesToItsOwnThreadAndReturnsWhenItHasSettled() throws Exception {
        Probe probe = sharing();
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Future<String> accepted = probe.ask(() -> {
                server.accept().close();
                return 0;
            });
            await().until(() -> threads.stream()
                    .anyMatch(thread -> Arrays.toString(thread.getStackTrace()).contains("Net.accept")));
            group.inspect();
            new Socket(server.getInetAddress(), server.getLocalPort()).close();
            accepted.get();
        }

        await().until(() -> probe.where().equals("own"));
        time.set(MovingWorker.SETTLING_NANOS - 1);
        assertThat(List.of(probe.where(), probe.where(), probe.where())).containsOnly("own");
        time.set(MovingWorker.SETTLING_NANOS);
        await().until(() -> probe.where().equals("shared"));
    }

    @Test
    void aJobThatComputesWithoutEndLeavesItsSharedThread() throws Exception {
        List<Probe> busy = List.of(sharing(), sharing());
        Probe bystander = sharing();
        CountDownLatch begun = new CountDownLatch(busy.size());
        busy.forEach(probe -> probe.ask(() -> {
            begun.countDown();
            while (released.getCount() > 0) {
                Thread.onSpinWait();
            }
            return 0;
        }));
        await().until(() -> {
            group.inspect();
            return begun.getCount() == 0;
        });

        Future<String> answer = bystander.ask(() -> 0);

        await().until(() -> {
            group.inspect();
            return answer.isDone();
        });
    }

    @Test
    void aJobWhoseRunsAreLongMovesWithNoInspection() {
        Probe probe = new Probe(groupOn(real::nanoTime));
        await().until(() -> probe.where().equals("shared"));
        ThreadMXBean cpu = ManagementFactory.getThreadMXBean();

        await().until(() -> probe.ask(() -> {
                    long end = cpu.getCurrentThreadCpuTime() + 5_000_000;
                    while (cpu.getCurrentThreadCpuTime() < end) {
                        Thread.onSpinWait();
                    }
                    return 0;
                })
                .get()
                .equals("own"));
    }

    @Test
    void aJobRunsWhenItIsDueThoughNothingWakesIt() {
        AtomicInteger runs = new AtomicInteger();
        Scheduler.Worker worker = group.worker("own", () -> runs.incrementAndGet() < 20 ? 1_000_000 : Scheduler.NEVER);
        workers.add(worker);
        worker.start();

        await().until(() -> runs.get() >= 20);
    }

    @Test
    void aStopWaitsForTheRunThatAnInterruptEndsAndFinishesOnTheFirstThread() throws Exception {
        Probe probe = sharing();
        Future<String> blocked = probe.ask(this::block);
        await().until(() -> threadsThatBlock() == 1);

        probe.worker.stop();
        assertThat(probe.last).isNull();
        probe.worker.interrupt();

        await().until(probe.worker::hasEnded);
        assertThatThrownBy(blocked::get).hasCauseInstanceOf(InterruptedException.class);
        assertThat(probe.last).isSameAs(probe.first);
    }

    @Test
    void aJobsInterruptIsNotLeftForTheNext() throws Exception {
        Probe rude = sharing();
        Probe next = sharing();
        AtomicBoolean interrupted = new AtomicBoolean();

        for (int i = 0; i < 200; i++) {
            CompletableFuture<Future<String>> asked = new CompletableFuture<>();
            rude.ask(() -> {
                Thread.currentThread().interrupt();
                return asked.complete(next.ask(() -> interrupted.compareAndSet(false, Thread.interrupted())));
            });
            asked.get().get();
        }

        assertThat(interrupted).isFalse();
    }

    /** Tokens go round jobs that block at random, on a clock so fast that the jobs keep moving to and fro. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void jobsThatKeepMovingMissNoWakeUpAndNeverRunTwiceAtOnce(long seed) {
        Scheduler.Group restless = groupOn(() -> real.nanoTime() * 1000);
        int jobs = 8;
        int steps = 20_000;
        List<Queue<Integer>> inboxes = Stream.<Queue<Integer>>generate(ConcurrentLinkedQueue::new)
                .limit(jobs)
                .toList();
        long[] taken = new long[jobs];
        AtomicIntegerArray inside = new AtomicIntegerArray(jobs);
        AtomicInteger overlaps = new AtomicInteger();
        CountDownLatch tokens = new CountDownLatch(3);
        Set<String> used = ConcurrentHashMap.newKeySet();
        SplittableRandom seeds = new SplittableRandom(seed);
        for (int i = 0; i < jobs; i++) {
            int job = i;
            SplittableRandom dice = seeds.split();
            workers.add(restless.worker("own", () -> {
                overlaps.addAndGet(inside.getAndIncrement(job));
                for (Integer left; (left = inboxes.get(job).poll()) != null; ) {
                    taken[job]++;
                    used.add(Thread.currentThread().getName());
                    int next = dice.nextInt(jobs);
                    if (left == 1) {
                        tokens.countDown();
                    } else {
                        inboxes.get(next).add(left - 1);
                        workers.get(next).wake();
                    }
                    if (dice.nextInt(200) == 0) {
                        LockSupport.parkNanos(1_000_000);
                    }
                }
                inside.decrementAndGet(job);
                return Scheduler.NEVER;
            }));
        }
        IntStream.range(0, 3).forEach(job -> inboxes.get(job).add(steps));
        workers.forEach(Scheduler.Worker::start);

        await().until(() -> {
            restless.inspect();
            return tokens.getCount() == 0;
        });

        assertThat(overlaps).hasValue(0);
        assertThat(LongStream.of(taken).sum()).isEqualTo(3L * steps);
        assertThat(used).containsExactlyInAnyOrder("own", "shared");
    }
}
