package dev.kedge.internal.state.store;

import dev.kedge.internal.engine.Progress;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;

/** Keeps in the database what a replay needs after a rollback, which {@link Sequences} notices. */
final class JdbcWriteHistory implements WriteHistory {

    private static final int PURGE_STEP = 2_000;
    private static final String SENT = Namespace.Kind.SENT.column();

    private final Database database;
    private final JdbcTemplate jdbc;
    private final JdbcMarks marks;
    private final Scope scope;
    private final Sequences sequences;
    private final String checkpointName;
    private final UUID checkpointId;

    private volatile @Nullable String saved;
    private volatile long savedAsOf;
    private volatile boolean checked;

    JdbcWriteHistory(Database database, JdbcMarks marks, Scope scope) {
        this.database = database;
        this.jdbc = database.jdbc;
        this.marks = marks;
        this.scope = scope;
        this.sequences = new Sequences(database, scope.application(), scope.clock());
        this.checkpointName = scope.application() + "/__checkpoint";
        this.checkpointId = UUID.nameUUIDFromBytes(checkpointName.getBytes(StandardCharsets.UTF_8));
    }

    <T> T transact(Function<Dialect, T> work, Predicate<T> isWrite) {
        return sequences.transact(work, isWrite);
    }

    boolean isChecked() {
        return checked;
    }

    /** Marks do not age past this time, since a replay from the checkpoint would apply their tuples again. */
    long checkpointTime() {
        return savedAsOf;
    }

    /** Keeps those of the delivered rows that may have to be sent again. Their version is the time of delivery. */
    void keepSent(Collection<UUID> rows, Dialect dialect) {
        for (Namespace namespace : scope.resent().get()) {
            dialect.rows(jdbc)
                    .updateValues(
                            "set kind = ?, version = ? where bolt = ? and",
                            rows,
                            SENT,
                            scope.clock().getAsLong(),
                            namespace.bolt());
        }
    }

    @Override
    public String token() {
        return sequences.token();
    }

    @Override
    public void expect(String token) {
        sequences.expect(token);
    }

    @Override
    public Optional<String> check() {
        Optional<String> incident = sequences.check();
        if (incident.isEmpty()) {
            checked = true;
        }
        return incident;
    }

    @Override
    public Optional<String> incident() {
        return sequences.incident();
    }

    @Override
    public boolean canResolve() {
        return !sequences.hasStarted();
    }

    @Override
    public void saveCheckpoint(String checkpoint, long takenAt) {
        if (!checkpoint.equals(saved)) {
            transact(dialect -> write(dialect, checkpoint, takenAt), any -> true);
            saved = checkpoint;
        }
        savedAsOf = takenAt;
        for (Namespace namespace : scope.resent().get()) {
            int purged;
            do {
                purged = transact(
                        dialect -> purgeSent(namespace, takenAt - Progress.CLOCK_SKEW_MILLIS, dialect), any -> false);
            } while (purged == PURGE_STEP);
        }
    }

    /** Of several replicas' checkpoints, the newest stays. */
    private int write(Dialect dialect, String checkpoint, long takenAt) {
        dialect.insertIfAbsent(
                jdbc,
                "kedge_value (id, version, window_start, due, bolt, kind, key_json, value_json)",
                "id",
                dialect.id(checkpointId),
                takenAt,
                0,
                StateRow.NEVER,
                checkpointName,
                Namespace.Kind.VALUE.column(),
                "null",
                checkpoint);
        return jdbc.update(
                "update kedge_value set version = ?, value_json = ? where id = ? and version < ?",
                takenAt,
                checkpoint,
                dialect.id(checkpointId),
                takenAt);
    }

    private int purgeSent(Namespace namespace, long before, Dialect dialect) {
        List<UUID> ids = jdbc.query(
                "select id from " + JdbcStore.byDue(dialect)
                        + " where bolt = ? and kind = ? and version < ? limit ? for update skip locked",
                (result, number) -> dialect.id(result, 1),
                namespace.bolt(),
                SENT,
                before,
                PURGE_STEP);
        return dialect.rows(jdbc).delete("kedge_value", "where", ids);
    }

    @Override
    public Optional<Checkpoint> checkpoint() {
        return database.transact(dialect -> jdbc
                .query(
                        "select value_json, version from kedge_value where id = ?",
                        (result, number) -> new Checkpoint(result.getString(1), result.getLong(2)),
                        dialect.id(checkpointId))
                .stream()
                .findFirst());
    }

    @Override
    public boolean isEmpty() {
        return database.transact(dialect ->
                scope.bolts().get().stream().noneMatch(bolt -> marks.hasAny(bolt, dialect) || hasValues(bolt)));
    }

    private boolean hasValues(String bolt) {
        return !jdbc.queryForList("select 1 from kedge_value where bolt = ? limit 1", bolt)
                .isEmpty();
    }

    @Override
    public void accept(String incident) {
        sequences.resolve(incident, () -> {});
    }

    @Override
    public void resumeFromCheckpoint(String incident) {
        sequences.resolve(incident, () -> {
            // The records are uncommitted again, so their marks must stay, however old the backup is.
            scope.bolts().get().forEach(bolt -> jdbc.update("delete from kedge_settled where bolt = ?", bolt));
            for (Namespace namespace : scope.resent().get()) {
                jdbc.update(
                        "update kedge_value set kind = ? where bolt = ? and kind = ?",
                        namespace.kind().column(),
                        namespace.bolt(),
                        SENT);
            }
        });
    }

    @Override
    public void prune() {
        sequences.prune();
    }
}
