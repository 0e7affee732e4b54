package dev.kedge.benchmark.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The CPU time of a server and of its children, as Linux counts it. The JDK's own figure leaves out children that have
 * ended, such as PostgreSQL's vacuum workers.
 */
final class ProcessCpu {

    private static final long NANOS_PER_TICK = 10_000_000;

    private ProcessCpu() {}

    /** @param ended of the children that the process has waited for */
    private record Ticks(long own, long ended) {
        long all() {
            return own + ended;
        }
    }

    /** Empty if there is no such process, or no {@code /proc}. */
    static OptionalLong nanos(long pid) {
        while (true) {
            Optional<Ticks> before = ticks(pid);
            if (before.isEmpty()) {
                return OptionalLong.empty();
            }
            long children = ProcessHandle.of(pid).stream()
                    .flatMap(ProcessHandle::children)
                    .flatMap(child -> ticks(child.pid()).stream())
                    .mapToLong(Ticks::all)
                    .sum();
            // A child that ended meanwhile would be counted twice, or not at all.
            Optional<Ticks> after = ticks(pid).filter(now -> now.ended == before.get().ended);
            if (after.isPresent()) {
                return OptionalLong.of((after.get().all() + children) * NANOS_PER_TICK);
            }
        }
    }

    private static Optional<Ticks> ticks(long pid) {
        String stat;
        try {
            stat = Files.readString(Path.of("/proc", Long.toString(pid), "stat"));
        } catch (IOException gone) {
            return Optional.empty();
        }
        // After the name, which may hold spaces, the twelfth field starts utime, stime, cutime and cstime.
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return Optional.of(new Ticks(
                Long.parseLong(fields[11]) + Long.parseLong(fields[12]),
                Long.parseLong(fields[13]) + Long.parseLong(fields[14])));
    }
}
