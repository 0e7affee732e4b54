package dev.kedge.internal.state.store;

import dev.kedge.RetryLaterException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Notices that the database has lost commits. Each thread that writes has a row of its own in {@code kedge_bolt}, whose
 * sequence it raises with every write: no other can raise it past a lost one, and none waits for it. Each transaction
 * first looks for the sequences that are expected.
 *
 * <p>A database loses only the end of its history. So a write that found those sequences stands for them from then on,
 * which keeps the list short. A sequence is never less than the time of its write, so that one number, a horizon, can
 * stand for all the rows that were deleted for their age.
 */
final class Sequences {

    private static final long ROW_LIFE = Duration.ofDays(1).toMillis();

    /** Past this many sequences, even a read writes, so that one stands for them all. */
    private static final int MOST_EXPECTED = 100;

    private static final Pattern TOKEN = Pattern.compile("(\\p{XDigit}+)\\.(\\p{XDigit}+)\\.(\\d{1,18})");
    private static final String ROW = "kedge_bolt (bolt, watermark, lease_holder, lease_until)";

    private final Database database;
    private final JdbcTemplate jdbc;
    private final LongSupplier clock;
    private final String applicationHash;
    private final String writerPrefix;
    private final String horizonRow;
    private final String resolvedRow;
    private final String incidentRow;

    /** The least sequence that each writer's row must have. */
    private final Map<String, Long> expected = new ConcurrentHashMap<>();

    @SuppressWarnings("ThreadLocalUsage") // A thread has a row in each store.
    private final ThreadLocal<Write> lastWrite = new ThreadLocal<>();

    /** Whether a check has ever passed. From then on, an incident lasts as long as this process. */
    private volatile boolean started;

    /** What was lost up to this sequence, an operator had dealt with before this process started. */
    private volatile long resolved;

    private volatile @Nullable String incident;

    private record Write(String writer, long sequence) {}

    private record Done<T>(T result, @Nullable Write write) {}

    Sequences(Database database, String application, LongSupplier clock) {
        this.database = database;
        this.jdbc = database.jdbc;
        this.clock = clock;
        this.applicationHash = Integer.toHexString(application.hashCode());
        this.writerPrefix = application + "/__writer.";
        this.horizonRow = application + "/__horizon";
        this.resolvedRow = application + "/__resolved";
        this.incidentRow = application + "/__incident";
    }

    /**
     * As {@link Database#transact}, but refused during an incident.
     *
     * @param isWrite whether, by its result, the transaction must not be lost
     */
    <T> T transact(Function<Dialect, T> work, Predicate<T> isWrite) {
        if (started && incident != null) {
            throw refusal();
        }
        return database.inTransaction()
                ? join(work, isWrite)
                : own(work, isWrite).result();
    }

    private <T> Done<T> own(Function<Dialect, T> work, Predicate<T> isWrite) {
        Map<String, Long> sought = Map.copyOf(expected);
        Optional<Done<T>> done = checked(sought, dialect -> {
            T result = work.apply(dialect);
            return new Done<>(result, isWrite.test(result) || sought.size() > MOST_EXPECTED ? raise(dialect) : null);
        });
        Write write = done.orElseThrow(Sequences::refusal).write();
        if (write != null) {
            acknowledge(write);
            sought.forEach((writer, sequence) -> {
                if (!writer.equals(write.writer())) {
                    expected.remove(writer, sequence);
                }
            });
        }
        return done.get();
    }

    /** The caller's snapshot may be older than other threads' writes, so it looks for none and stands for none. */
    private <T> T join(Function<Dialect, T> work, Predicate<T> isWrite) {
        return database.transact(dialect -> {
            T result = work.apply(dialect);
            if (isWrite.test(result)) {
                Write write = raise(dialect);
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        acknowledge(write);
                    }
                });
            }
            return result;
        });
    }

    /** Empty in an incident. One counts only once it is stored, so a standby that is merely behind raises none. */
    private <T> Optional<T> checked(Map<String, Long> sought, Function<Dialect, T> work) {
        boolean wasStarted = started;
        if (wasStarted && incident != null) {
            return Optional.empty();
        }
        Checked<T> checked = database.transact(dialect -> {
            Long found = findIncident(sought, dialect);
            return new Checked<>(found, found == null ? work.apply(dialect) : null);
        });
        synchronized (this) {
            // A check that was overtaken by the first to pass may have seen an incident that is over.
            if (started == wasStarted) {
                if (checked.incident() != null) {
                    incident = nameOf(checked.incident());
                } else if (!started) {
                    incident = null;
                    started = true;
                }
            }
        }
        return checked.incident() != null && incident == null
                ? checked(sought, work)
                : Optional.ofNullable(checked.result());
    }

    private record Checked<T>(
            @Nullable Long incident, @Nullable T result) {}

    private @Nullable Long findIncident(Map<String, Long> sought, Dialect dialect) {
        List<String> names = new ArrayList<>(List.of(incidentRow, horizonRow, resolvedRow));
        sought.keySet().forEach(writer -> names.add(writerPrefix + writer));
        Map<String, Long> rows = read(names);
        if (rows.containsKey(incidentRow)) {
            return rows.get(incidentRow);
        }
        if (!started) {
            resolved = rows.getOrDefault(resolvedRow, 0L);
        }
        long horizon = Math.max(resolved, rows.getOrDefault(horizonRow, 0L));
        if (sought.entrySet().stream()
                .allMatch(each ->
                        each.getValue() <= Math.max(horizon, rows.getOrDefault(writerPrefix + each.getKey(), 0L)))) {
            return null;
        }
        insert(dialect, incidentRow, ThreadLocalRandom.current().nextLong(1L << 36, 1L << 40));
        return Objects.requireNonNull(read(List.of(incidentRow)).get(incidentRow));
    }

    /** A row that is gone or behind is never raised again, since that would hide a loss. */
    private Write raise(Dialect dialect) {
        Write last = lastWrite.get();
        long sequence = Math.max(clock.getAsLong(), Math.max(resolved, last == null ? 0 : last.sequence()) + 1);
        String update = "update kedge_bolt set watermark = ? where bolt = ? and watermark >= ?";
        if (last != null && jdbc.update(update, sequence, writerPrefix + last.writer(), last.sequence()) > 0) {
            return new Write(last.writer(), sequence);
        }
        String writer = Long.toHexString(ThreadLocalRandom.current().nextLong());
        insert(dialect, writerPrefix + writer, sequence);
        return new Write(writer, sequence);
    }

    private void acknowledge(Write write) {
        lastWrite.set(write);
        expected.merge(write.writer(), write.sequence(), Math::max);
    }

    String token() {
        Write write = Objects.requireNonNull(own(dialect -> true, any -> true).write());
        return applicationHash + '.' + write.writer() + '.' + write.sequence();
    }

    void expect(String token) {
        Matcher parts = TOKEN.matcher(token);
        if (parts.matches() && parts.group(1).equals(applicationHash)) {
            expected.merge(parts.group(2), Long.parseLong(parts.group(3)), Math::max);
        }
    }

    Optional<String> check() {
        return checked(Map.copyOf(expected), dialect -> true).isPresent() ? Optional.empty() : incident();
    }

    Optional<String> incident() {
        return Optional.ofNullable(incident);
    }

    boolean hasStarted() {
        return started;
    }

    /** Does the work in the transaction that ends the incident, or not at all if another replica has ended it. */
    void resolve(String name, Runnable work) {
        long lost = expected.values().stream().reduce(clock.getAsLong(), Math::max);
        database.transact(dialect -> {
            Long id = read(List.of(incidentRow)).get(incidentRow);
            boolean ends = id != null
                    && nameOf(id).equals(name)
                    && jdbc.update("delete from kedge_bolt where bolt = ? and watermark = ?", incidentRow, id) > 0;
            if (ends) {
                raiseTo(dialect, resolvedRow, lost);
                work.run();
            }
            return ends;
        });
    }

    /** The horizon rises only as far as rows that were there, so that of an emptied database covers nothing. */
    void prune() {
        String old = " from kedge_bolt where left(bolt, ?) = ? and watermark <= ?";
        transact(
                dialect -> {
                    Long newest = jdbc.queryForObject(
                            "select max(watermark)" + old,
                            Long.class,
                            writerPrefix.length(),
                            writerPrefix,
                            clock.getAsLong() - ROW_LIFE);
                    if (newest == null) {
                        return 0;
                    }
                    raiseTo(dialect, horizonRow, newest);
                    return jdbc.update("delete" + old, writerPrefix.length(), writerPrefix, newest);
                },
                deleted -> false);
    }

    private void raiseTo(Dialect dialect, String row, long sequence) {
        insert(dialect, row, sequence);
        jdbc.update("update kedge_bolt set watermark = greatest(watermark, ?) where bolt = ?", sequence, row);
    }

    private void insert(Dialect dialect, String row, long number) {
        dialect.insertIfAbsent(jdbc, ROW, "bolt", row, number, 0, 0);
    }

    private Map<String, Long> read(Collection<String> rows) {
        Map<String, Long> found = new HashMap<>();
        RowCallbackHandler collect = result -> found.put(result.getString(1), result.getLong(2));
        String parameters = String.join(", ", Collections.nCopies(rows.size(), "?"));
        jdbc.query(
                "select bolt, watermark from kedge_bolt where bolt in (" + parameters + ")", collect, rows.toArray());
        return found;
    }

    /** It starts with a letter, so that YAML does not take it for a number. */
    private static String nameOf(long incident) {
        return "r" + Long.toHexString(incident);
    }

    private static RetryLaterException refusal() {
        return new RetryLaterException("The state store has gone back in time");
    }
}
