package dev.kedge.benchmark.job;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** Cuts one continuous run into a warm-up and repeats, by watching a count of finished records from outside. */
public final class Stopwatch {

    private static final Duration STALL_LIMIT = Duration.ofMinutes(2);
    private static final Duration LOOK_EVERY = Duration.ofMillis(10);
    private static final double WARM_UP_SHARE = 0.45;

    /** The end of a topic is not timed, because its partitions run dry one after another. */
    private static final double TAIL_SHARE = 0.05;

    private final OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private final ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    private final Map<Long, Long> allocatedByThread = new HashMap<>();
    private final Figures figures = Figures.empty();
    private final LongSupplier finished;
    private final Trial.Servers servers;

    private record Reading(
            long nanos, long finished, long cpuNanos, long allocated, Map<Metric, Long> serverCpuNanos) {}

    Stopwatch(LongSupplier finished, Trial.Servers servers) {
        this.finished = finished;
        this.servers = servers;
    }

    Figures figures() {
        return figures;
    }

    /** For endless input. The warm-up begins with the first finished record. */
    void warmUp(Duration time) {
        await(1);
        sleep(time);
    }

    void repeat(Duration time) {
        Reading start = read();
        sleep(time);
        note(start, 1);
    }

    /**
     * For a topic: returns when the count has reached {@code total}.
     *
     * @param records in the topic, of which a job may count only those that pass its filter
     */
    void runThrough(long total, long records, int repeats) {
        long mark = (long) (total * WARM_UP_SHARE);
        long stretch = (long) (total * (1 - WARM_UP_SHARE - TAIL_SHARE) / repeats);
        await(mark);
        for (int i = 0; i < repeats; i++) {
            Reading start = read();
            mark += stretch;
            await(mark);
            note(start, (double) records / total);
        }
        await(total);
    }

    /** Measures a contender that has nothing to do. */
    void idle(Duration time) {
        Reading start = read();
        sleep(time);
        Reading end = read();
        figures.add(Metric.IDLE_CPU, 100.0 * (end.cpuNanos - start.cpuNanos) / (end.nanos - start.nanos));
    }

    private void note(Reading start, double recordsPerCount) {
        Reading end = read();
        double records = (end.finished - start.finished) * recordsPerCount;
        if (records > 0) {
            figures.add(Metric.RATE, records * 1e9 / (end.nanos - start.nanos));
            figures.add(Metric.CPU, (end.cpuNanos - start.cpuNanos) / records);
            figures.add(Metric.ALLOCATED, (end.allocated - start.allocated) / records);
            start.serverCpuNanos.forEach((metric, before) -> {
                Long after = end.serverCpuNanos.get(metric);
                if (after != null) {
                    figures.add(metric, (after - before) / records);
                }
            });
        } else {
            figures.add(Metric.RATE, 0);
        }
    }

    private Reading read() {
        long[] ids = threads.getAllThreadIds();
        long[] bytes = threads.getThreadAllocatedBytes(ids);
        for (int i = 0; i < ids.length; i++) {
            allocatedByThread.merge(ids[i], bytes[i], Math::max);
        }
        long allocated =
                allocatedByThread.values().stream().mapToLong(Long::longValue).sum();
        Map<Metric, Long> serverCpu = new EnumMap<>(Metric.class);
        servers.processes()
                .forEach((metric, pid) -> ProcessCpu.nanos(pid).ifPresent(nanos -> serverCpu.put(metric, nanos)));
        return new Reading(System.nanoTime(), finished.getAsLong(), system.getProcessCpuTime(), allocated, serverCpu);
    }

    void await(long count) {
        await(finished, count);
    }

    static void await(LongSupplier counter, long count) {
        long seen = -1;
        long movedAt = 0;
        for (long now = counter.getAsLong(); now < count; now = counter.getAsLong()) {
            if (now != seen) {
                seen = now;
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > STALL_LIMIT.toNanos()) {
                throw new WrongAnswerException("The contender stalled at %d of %d".formatted(now, count));
            }
            sleep(LOOK_EVERY);
        }
    }

    /** What is left after a full collection. */
    public static double liveHeapMegabytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                        .map(pool -> pool.getType() == MemoryType.HEAP ? pool.getCollectionUsage() : null)
                        .mapToLong(usage -> usage == null ? 0 : usage.getUsed())
                        .sum()
                / 1e6;
    }

    /** Returns once this long has passed since {@code start}, a reading of {@link System#nanoTime}. */
    public static void sleepUntil(long start, Duration elapsed) {
        sleep(elapsed.minusNanos(System.nanoTime() - start));
    }

    public static void sleep(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
