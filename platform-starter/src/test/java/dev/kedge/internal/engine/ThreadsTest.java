package dev.kedge.internal.engine;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import dev.kedge.Emitter;
import dev.kedge.Grouping;
import dev.kedge.Origin;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What only real threads show. */
class ThreadsTest {

    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    @RegisterExtension
    final Rig rig = Rig.threaded(prefix -> body -> {
        Thread thread = new Thread(body, prefix + threads.size());
        thread.setDaemon(true);
        threads.add(thread);
        return thread;
    });

    @RegisterExtension
    final CapturedLog log = CapturedLog.ofEngine();

    private final RigSpout orders = rig.spout("orders");
    private final CountDownLatch unblocked = new CountDownLatch(1);

    @Test
    void aCallThatBlocksDoesNotHoldBackTheAcksOfEarlierTuples() {
        // One chunk, after enough quick calls for a pass to have grown long.
        rig.bolt("split")
                .from("orders")
                .batch(3001, ofHours(1))
                .auto(call -> call.inputs().forEach(input -> call.emitFor(input, 0, input.payload())));
        rig.bolt("bolt").from("split").unrecorded().auto(blockingOn("blocks"));
        orders.sendMany(3000).send("k", "blocks");

        rig.runUntil(() -> orders.unfinished() == 1);
        unblocked.countDown();
        rig.runUntil(() -> orders.unfinished() == 0);
    }

    @Test
    void boltsThatAllBlockAtOnceHoldUpNeitherAnotherBoltNorItsSpoutsAcks() {
        int blockers = 30;
        RigBolt blocking = rig.bolt("blocking")
                .from("orders", Grouping.ALL)
                .tasks(blockers)
                .auto(blockingOn("blocks"));
        RigSpout payments = rig.spout("payments").reader(call -> call.emit(0, new Item("k", "read")));
        rig.bolt("other").from("payments");
        orders.sendMany(100);
        rig.runUntil(() -> orders.unfinished() == 0);

        orders.send("k", "blocks");
        payments.sendMany(100);

        rig.runUntil(() -> payments.unfinished() == 0 && blocking.calls().size() == 101 * blockers);
        assertThat(orders.unfinished()).isEqualTo(1);
        unblocked.countDown();
        rig.runUntil(() -> orders.unfinished() == 0);
    }

    @Test
    void aFeedThatEmitsKeepsItsOneThreadWhileBoltsShareTheirs() {
        Set<String> polling = ConcurrentHashMap.newKeySet();
        Set<String> calling = ConcurrentHashMap.newKeySet();
        orders.onPoll(() -> polling.add(Thread.currentThread().getName()));
        orders.onFinished(
                (message, deadLettered) -> polling.add(Thread.currentThread().getName()));
        rig.bolt("bolt")
                .from("orders")
                .tasks(4)
                .unrecorded()
                .auto(call -> calling.add(Thread.currentThread().getName()));

        rig.runUntil(() -> {
            orders.sendMany(4);
            return calling.stream().anyMatch(name -> name.startsWith("kedge-shared-"));
        });
        rig.runUntil(() -> orders.unfinished() == 0);

        assertThat(polling).containsExactly("kedge-orders-0");
        assertThat(calling).doesNotContain("kedge-orders-0");
    }

    @Test
    void whatAManualBoltEmitsAndAcksLeavesWhileItsCallIsStillBlocked() {
        rig.bolt("bolt").from("orders").manual(call -> {
            call.emit(0, call.payload());
            call.input().ack();
            unblocked.await();
        });
        rig.bolt("leaf").from("bolt");
        orders.send("k", "a");

        rig.runUntil(() -> orders.unfinished() == 0);
    }

    @Test
    void tuplesGetOnThoughASlowTickUsesUpEveryPass() {
        CountDownLatch ticking = new CountDownLatch(1);
        RigBolt leaf = rig.bolt("leaf").from("bolt");
        rig.bolt("bolt").from("orders").tick(Duration.ofNanos(1), tick -> {
            ticking.countDown();
            // The emit arrives when the watchdog cuts the pass short, which is before it has taken a tuple.
            int before = leaf.calls().size();
            tick.emit(0, new Item(null, "tick"));
            rig.scheduler().await(() -> leaf.calls().size() > before, ofSeconds(5));
        });
        rig.runUntil(() -> ticking.getCount() == 0);
        orders.sendMany(3);

        rig.runUntil(() -> orders.unfinished() == 0);
    }

    @Test
    void aSpoutWhosePollWasCutShortIsPolledAgain() {
        AtomicBoolean slow = new AtomicBoolean();
        orders.onPoll(() -> {
            if (slow.getAndSet(false)) {
                rig.scheduler().await(() -> orders.intake().room() == 0, ofSeconds(30));
            }
        });
        rig.runUntil(() -> orders.intake() != null && named("kedge-orders-0").getState() == Thread.State.WAITING);
        synchronized (orders) {
            slow.set(true);
            orders.send("k", "a");
        }

        rig.runUntil(() -> orders.unfinished() == 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void anOverdueCallIsReportedWithItsStackAndNeitherInterruptedNorRetried(int concurrency) {
        rig.messageTimeout(ofSeconds(1));
        RigBolt bolt = rig.bolt("bolt").from("orders").concurrency(concurrency).auto(blockingOn("a"));
        orders.send("k", "a");
        rig.runUntil(() -> log.events().stream().anyMatch(ThreadsTest::showsBoltWaitingForALatch));
        assertThat(rig.stats("bolt", 0).heartbeatAgeNanos())
                .isGreaterThan(ofSeconds(1).toNanos());

        unblocked.countDown();
        rig.runUntil(() -> orders.unfinished() == 0);
        assertThat(bolt.calls()).containsExactly("a");
    }

    private static boolean showsBoltWaitingForALatch(ILoggingEvent event) {
        return event.getFormattedMessage().startsWith("Task 0 of 'bolt' has been in one call for")
                && Arrays.toString(event.getThrowableProxy().getStackTraceElementProxyArray())
                        .contains("CountDownLatch.await");
    }

    @Test
    void runningOutOfMemoryKillsTheTaskVisiblyAndDeadLettersNothing() {
        OutOfMemoryError error = new OutOfMemoryError("staged");
        RigBolt bolt = rig.bolt("bolt").from("orders");
        bolt.auto(call -> {
            if (bolt.calls().size() == 1) {
                throw error;
            }
        });
        orders.send("k", "a");
        rig.runUntil(() -> log.messages().stream().anyMatch(message -> message.startsWith("kedge-bolt-0 has died")));
        assertThat(rig.stats("bolt", 0).death()).isSameAs(error);

        rig.stop(ofMillis(10));
        rig.runUntil(() -> orders.unfinished() == 0);
        assertThat(orders.letters()).isEmpty();
    }

    @Test
    void idleTasksParkEvenAfterAHandlerHasInterruptedItsThread() {
        rig.bolt("bolt")
                .from("orders")
                .tasks(2)
                .auto(call -> Thread.currentThread().interrupt());
        orders.sendMany(10);
        rig.runUntil(() -> orders.unfinished() == 0);

        assertThat(threads).anyMatch(thread -> thread.getName().startsWith("kedge-shared-"));
        for (Thread thread : threads) {
            if (thread.getName().equals("kedge-watchdog")) {
                continue;
            }
            rig.runUntil(() -> {
                long parks = parksOf(thread);
                return !thread.isAlive()
                        || !rig.scheduler()
                                .await(
                                        () -> thread.getState() != Thread.State.WAITING || parksOf(thread) != parks,
                                        ofMillis(60));
            });
        }
    }

    private static long parksOf(Thread thread) {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
        return info == null ? -1 : info.getWaitedCount();
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "STAGE", "MANUAL"})
    void aCallThatEmitsMillionsIsHeldBackByItsReceiver(Handler.Mode mode) {
        int total = mode == Handler.Mode.AUTO ? 2_000_000 : 100_000;
        AtomicInteger emitted = new AtomicInteger();
        rig.queueSize(1000);
        rig.bolt("flood").from("orders").handle(mode, call -> {
            while (emitted.get() < total) {
                call.emit(0, call.payload());
                emitted.incrementAndGet();
            }
            if (mode == Handler.Mode.MANUAL) {
                call.input().ack();
            }
            return null;
        });
        rig.bolt("slow").from("flood").unrecorded().auto(call -> unblocked.await());
        orders.send("k", "a");

        rig.runUntil(() -> emitted.get() >= Call.OUTBOX_LIMIT);
        assertThat(rig.scheduler().await(() -> emitted.get() > 4 * Call.OUTBOX_LIMIT, ofMillis(200)))
                .isFalse();

        unblocked.countDown();
        rig.runUntil(() -> orders.unfinished() == 0);
        assertThat(rig.inputStats("slow").acked()).isEqualTo(total);
    }

    @Test
    void pairedTasksShareAThreadAndDoNotDeadlockOnFullQueues() {
        Set<String> used = ConcurrentHashMap.newKeySet();
        rig.queueSize(16);
        rig.bolt("flood")
                .from("orders")
                .tasks(2)
                .auto(call -> IntStream.range(0, 30_000).forEach(i -> call.emit(0, call.payload())));
        rig.bolt("detour").from("flood", Grouping.SHUFFLE).unrecorded().passOn();
        rig.bolt("paired")
                .from("flood", Grouping.LOCAL_OR_SHUFFLE)
                .from("detour", Grouping.SHUFFLE)
                .tasks(2)
                .unrecorded()
                .auto(call -> used.add(Thread.currentThread().getName()));
        orders.sendMany(2);

        rig.runUntil(() -> orders.unfinished() == 0);
        assertThat(used).isNotEmpty().allMatch(name -> name.matches("kedge-(flood-[01](-paired-.*)?|shared-.*)"));
        assertThat(threads).noneMatch(thread -> thread.getName().startsWith("kedge-paired"));
        assertThat(rig.engine()
                        .stats()
                        .sum(
                                "paired",
                                task -> task.inputs().get(0).acked()
                                        + task.inputs().get(1).acked()))
                .isEqualTo(120_000);
    }

    @Test
    void aPairedTaskNeverRunsInsideTheCallOfASenderThatWaitsForRoom() {
        ThreadLocal<String> transaction = new ThreadLocal<>();
        AtomicInteger inside = new AtomicInteger();
        rig.queueSize(1000);
        rig.bolt("flood").from("orders").auto(call -> {
            transaction.set("open");
            IntStream.range(0, 30_000).forEach(i -> call.emit(0, call.payload()));
            transaction.remove();
        });
        rig.bolt("paired")
                .from("flood", Grouping.LOCAL_OR_SHUFFLE)
                .unrecorded()
                .auto(call -> inside.addAndGet(transaction.get() == null ? 0 : 1));
        orders.sendMany(1);

        rig.runUntil(() -> orders.unfinished() == 0);
        assertThat(rig.inputStats("paired").acked()).isEqualTo(30_000);
        assertThat(inside).hasValue(0);
    }

    @Test
    void foreignThreadsMayEmitAndAckWhileTheTaskRuns() {
        int records = 20_000;
        ExecutorService foreign = Executors.newFixedThreadPool(4);
        rig.queueSize(64).maxPending(500);
        rig.bolt("manual").from("orders").unrecorded().manual(call -> {
            Emitter<Object> out = call.emitter(0);
            Delivery input = call.input();
            foreign.execute(() -> {
                out.emit(input.payload());
                out.emit(input.payload());
                input.ack();
            });
        });
        rig.bolt("stage")
                .from("manual")
                .concurrency(8)
                .unrecorded()
                .stage(call -> CompletableFuture.runAsync(() -> call.emit(0, call.payload()), foreign));
        AtomicIntegerArray arrivals = new AtomicIntegerArray(records);
        rig.bolt("leaf")
                .from("stage")
                .unrecorded()
                .auto(call -> arrivals.incrementAndGet((Integer) Item.of(call).key()));
        Set<Integer> arrivalsWhenAcked = ConcurrentHashMap.newKeySet();
        orders.onFinished((message, deadLettered) -> arrivalsWhenAcked.add(arrivals.get(message.offset())));
        orders.sendMany(records);

        try {
            rig.runUntil(() -> orders.unfinished() == 0);
        } finally {
            foreign.shutdownNow();
        }
        assertThat(arrivalsWhenAcked).containsExactly(2);
    }

    @Test
    void concurrentCallsRunSideBySideAndKeepEachKeyInOrderThroughRetries() {
        CyclicBarrier allAtOnce = new CyclicBarrier(4);
        Map<Object, List<String>> byKey = new ConcurrentHashMap<>();
        RetryRules quick = new RetryRules(3, ofMillis(1), ofMillis(1), null, cause -> RetryRules.Kind.ORDINARY);
        rig.bolt("bolt").from("orders").concurrency(4).retry(quick).auto(call -> {
            if (Item.of(call).is("0")) {
                allAtOnce.await();
            } else if (Item.of(call).name().endsWith("7") && call.input().attempt() == 1) {
                throw new IllegalStateException("once");
            }
            call.emit(0, call.payload());
        });
        rig.bolt("leaf")
                .from("bolt")
                .auto(call -> byKey.computeIfAbsent(Item.of(call).key(), key -> new ArrayList<>())
                        .add(Item.of(call).name()));
        List<String> names = IntStream.range(0, 200).mapToObj(String::valueOf).toList();
        IntStream.range(0, 4).forEach(key -> names.forEach(name -> orders.send(key, name)));

        rig.runUntil(() -> orders.unfinished() == 0);
        assertThat(byKey.values()).hasSize(4).containsOnly(names);
    }

    @Test
    void aCallInLineForAThreadDoesNotExceedTheConcurrencyAndIsDroppedWithItsTree() {
        RigBolt bolt = rig.bolt("bolt").from("orders").concurrency(2).auto(call -> unblocked.await());
        orders.send(1, "a").send(2, "b");
        Origin givenUp = orders.append(0, new Item(3, "c"));
        orders.send(4, "d");
        rig.runUntil(() -> bolt.calls().size() == 2 && rig.stats("bolt", 0).queued() == 4);

        rig.engine().giveUp(givenUp);
        rig.runUntil(() -> orders.deadLettered().contains("c"));
        assertThat(bolt.calls()).hasSize(2);
        unblocked.countDown();

        rig.runUntil(() -> orders.unfinished() == 0);
        assertThat(bolt.calls()).containsExactlyInAnyOrder("a", "b", "d");
    }

    @Test
    void stoppingInterruptsBlockedCallsBlamesNoRecordAndLeavesNoThread() {
        RigBolt plain =
                rig.bolt("plain").from("orders").retry(Rig.retry(1, null)).auto(blockingOn("a"));
        RigBolt pooled = rig.bolt("pooled").from("orders").concurrency(2).auto(blockingOn("a"));
        rig.bolt("flood").from("orders").retry(Rig.retry(1, null)).auto(call -> {
            while (unblocked.getCount() > 0) {
                call.emit(0, call.payload());
            }
        });
        RigBolt full = rig.bolt("full").from("flood").auto(blockingOn("a"));
        orders.send("k", "a");
        rig.runUntil(() ->
                plain.calls().size() + pooled.calls().size() + full.calls().size() == 3);

        rig.stop(ofMillis(50));

        assertThat(rig.scheduler().await(() -> threads.stream().noneMatch(Thread::isAlive), ofSeconds(30)))
                .isTrue();
        assertThat(orders.closes()).isEqualTo(1);
        assertThat(orders.outcomes()).isEmpty();
        assertThat(orders.letters()).isEmpty();
        assertThat(log.messages()).noneMatch(message -> message.contains("failed attempt"));
    }

    @Test
    void aDrainUnderLoadLeavesNothingHalfDone() {
        rig.queueSize(8);
        rig.bolt("etl")
                .from("orders")
                .tasks(2)
                .unrecorded()
                .auto(call -> call.emitter(0).unanchored().emit(call.payload()));
        rig.bolt("store").from("etl", Grouping.SHUFFLE).batch(5, ofHours(1)).unrecorded();
        for (int run = 0; run < 20; run++) {
            int before = orders.sendMany(2000).outcomes().size();
            rig.runUntil(() -> rig.stats("orders", 0).trees(TaskStats.Outcome.ACKED) > before);
            rig.stop(ofMinutes(1));

            assertThat(rig.inputStats("store").acked())
                    .isEqualTo(orders.outcomes().size())
                    .isEqualTo(rig.stats("orders", 0).emitted(0));
        }
    }

    @Test
    void aBlockedBoltDoesNotKeepRevokedRecordsInMemory() {
        List<WeakReference<Object>> payloads = new CopyOnWriteArrayList<>();
        rig.queueSize(10);
        orders.reader(call -> IntStream.range(0, 50).forEach(i -> {
            Item item = new Item("k", "large");
            payloads.add(new WeakReference<>(item));
            call.emit(0, item);
        }));
        rig.bolt("bolt").from("orders").unrecorded().auto(blockingOn("large"));
        orders.send("k", "a");
        rig.runUntil(() -> rig.stats("orders", 0).isBackpressured());

        rig.engine().pause("orders");
        orders.revoke(0, () -> {});

        rig.runUntil(() -> {
            System.gc();
            return payloads.stream().filter(payload -> payload.get() != null).count() <= 1;
        });
    }

    private RigBolt.Action blockingOn(String name) {
        return call -> {
            if (Item.of(call).is(name)) {
                unblocked.await();
            }
        };
    }

    private Thread named(String name) {
        return threads.stream()
                .filter(thread -> thread.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
