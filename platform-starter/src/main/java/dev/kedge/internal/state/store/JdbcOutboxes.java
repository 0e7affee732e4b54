package dev.kedge.internal.state.store;

import dev.kedge.Batch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;

/**
 * The outboxes in a database. The holder's transactions first lock the outbox's row, which no appender touches.
 *
 * <p>They go on during an incident, and their loss raises none: the position in Kafka shows whether a batch was lost, and
 * as long as none was, all that has been published still has its marks.
 */
final class JdbcOutboxes implements OutboxStore {

    private static final int WAITING = 0;
    private static final int TAKEN = 1;
    private static final int REFUSED = 2;

    private static final String ENTRIES = "kedge_outbox_entry";
    private static final String INSERT =
            "insert into " + ENTRIES + " (outbox, stage, token, records, bytes, written_at, body, error) values ";
    private static final String ROW = "(?, ?, ?, ?, ?, ?, ?, ?)";

    private final Database database;
    private final JdbcTemplate jdbc;
    private final JdbcStore store;

    JdbcOutboxes(Database database, JdbcStore store) {
        this.database = database;
        this.jdbc = database.jdbc;
        this.store = store;
    }

    @Override
    public void requireTables() {
        database.require(ENTRIES, "@Publish(exactlyOnce = true)");
    }

    @Override
    public boolean isDurable() {
        return !database.isInMemory();
    }

    @Override
    public boolean append(Changes marks, String outbox, List<Entry> entries) {
        return store.write(
                marks,
                dialect -> insert(
                        entries.stream()
                                .map(entry -> rowOf(outbox, WAITING, entry, entry.writtenAt(), ""))
                                .toList(),
                        dialect));
    }

    private static Object[] rowOf(String outbox, int stage, Entry entry, long writtenAt, String error) {
        return new Object[] {
            outbox, stage, entry.token(), entry.records(), entry.bytes(), writtenAt, entry.body(), error
        };
    }

    private void insert(List<Object[]> rows, Dialect dialect) {
        if (dialect instanceof MySqlDialect) {
            new MultiRowSql(jdbc)
                    .update(MultiRowSql.Shape.list(INSERT, ROW, ""), new ArrayList<@Nullable Object[]>(rows));
        } else {
            jdbc.batchUpdate(INSERT + ROW, rows);
        }
    }

    @Override
    public Status status(String outbox, long id) {
        return database.transact(dialect -> {
            Contents contents = Objects.requireNonNull(jdbc.queryForObject(
                    "select count(*), sum(records), sum(bytes), max(stage), min(written_at), min(seq), max(seq) from "
                            + byStage(dialect) + " where outbox = ? and stage < ?",
                    (result, number) -> new Contents(
                            result.getLong(1),
                            result.getLong(2),
                            result.getLong(3),
                            result.getInt(4) == TAKEN,
                            result.getLong(5),
                            result.getLong(6),
                            result.getLong(7)),
                    outbox,
                    REFUSED));
            return new Status(contents, head(outbox).orElseGet(() -> {
                dialect.insertIfAbsent(
                        jdbc, "kedge_outbox (outbox, id, holder, beat, sent)", "outbox", outbox, id, 0, RESTING, 0);
                return head(outbox).orElseThrow();
            }));
        });
    }

    private Optional<Head> head(String outbox) {
        return jdbc
                .query(
                        "select id, holder, beat, sent from kedge_outbox where outbox = ?",
                        (result, number) ->
                                new Head(result.getLong(1), result.getLong(2), result.getLong(3), result.getLong(4)),
                        outbox)
                .stream()
                .findFirst();
    }

    private static String byStage(Dialect dialect) {
        return dialect.through(ENTRIES, "kedge_outbox_entry_stage");
    }

    @Override
    public List<String> names(String prefix) {
        return database.transact(dialect -> dialect.hasTable(jdbc, ENTRIES) ? names(jdbc, prefix) : List.of());
    }

    static List<String> names(JdbcOperations jdbc, String prefix) {
        return jdbc.query(
                "select outbox from kedge_outbox where left(outbox, ?) = ? order by outbox",
                (result, number) -> Objects.requireNonNull(result.getString(1)),
                prefix.length(),
                prefix);
    }

    @Override
    public boolean claim(String outbox, Head seen, long holder) {
        return database.transact(dialect -> jdbc.update(
                        "update kedge_outbox set holder = ?, beat = 1 where outbox = ? and holder = ? and beat = ?",
                        holder,
                        outbox,
                        seen.holder(),
                        seen.beat())
                > 0);
    }

    @Override
    public boolean renew(String outbox, long holder) {
        return database.transact(dialect -> lock(outbox, holder));
    }

    private boolean lock(String outbox, long holder) {
        return jdbc.update("update kedge_outbox set beat = beat + 1 where outbox = ? and holder = ?", outbox, holder)
                > 0;
    }

    @Override
    public void rest(String outbox, long holder) {
        database.transact(dialect -> jdbc.update(
                "update kedge_outbox set beat = ? where outbox = ? and holder = ?", RESTING, outbox, holder));
    }

    @Override
    public Optional<Batch> take(String outbox, long holder, long confirmed, long bytes) {
        return database.transact(dialect -> {
            if (!lock(outbox, holder)) {
                return Optional.empty();
            }
            long sent = head(outbox).orElseThrow().sent();
            List<Taken> batch = first(outbox, TAKEN, dialect);
            if (confirmed == sent + 1 && !batch.isEmpty()) {
                jdbc.update("delete from " + ENTRIES + among(batch));
                jdbc.update("update kedge_outbox set sent = ? where outbox = ?", confirmed, outbox);
                batch = List.of();
            } else if (confirmed != sent) {
                return Optional.of(new Batch(sent, List.of()));
            }
            if (batch.isEmpty()) {
                batch = OutboxStore.upTo(bytes, first(outbox, WAITING, dialect));
                if (!batch.isEmpty()) {
                    jdbc.update("update " + ENTRIES + " set stage = " + TAKEN + among(batch));
                }
            }
            return Optional.of(new Batch(confirmed, batch));
        });
    }

    private List<Taken> first(String outbox, int stage, Dialect dialect) {
        return jdbc.query(
                "select seq, token, bytes from " + byStage(dialect) + " where outbox = ? and stage = ?"
                        + dialect.orderBy("outbox, stage", "seq") + " limit ?",
                (result, number) -> new Taken(result.getLong(1), result.getLong(2), result.getInt(3)),
                outbox,
                stage,
                MOST_TAKEN);
    }

    /** A range would take in what has been committed since the entries were read. */
    private static String among(List<Taken> entries) {
        return entries.stream()
                .map(entry -> Long.toString(entry.sequence()))
                .collect(Collectors.joining(", ", " where seq in (", ")"));
    }

    @Override
    public Map<Long, byte[]> bodies(List<Taken> entries) {
        return database.transact(dialect -> {
            Map<Long, byte[]> found = new HashMap<>();
            RowCallbackHandler collect = result -> found.put(result.getLong(1), result.getBytes(2));
            jdbc.query("select token, body from " + ENTRIES + among(entries), collect);
            return found;
        });
    }

    @Override
    public boolean setAside(String outbox, long holder, Taken entry, Entry rest, List<Refusal> refusals) {
        return store.tracked(done -> done, dialect -> {
            if (!lock(outbox, holder)
                    || jdbc.update(
                                    "update " + ENTRIES
                                            + " set token = ?, records = ?, bytes = ?, body = ? where seq = ? and token = ?",
                                    rest.token(),
                                    rest.records(),
                                    rest.bytes(),
                                    rest.body(),
                                    entry.sequence(),
                                    entry.token())
                            == 0) {
                return false;
            }
            insert(
                    refusals.stream()
                            .map(each -> rowOf(
                                    outbox, REFUSED, each.entry(), each.entry().writtenAt(), each.error()))
                            .toList(),
                    dialect);
            return true;
        });
    }

    @Override
    public List<Waiting> refusals(String outbox, long after, int limit) {
        return database.transact(dialect -> jdbc.query(
                "select seq, token, bytes, written_at, body, error from " + byStage(dialect)
                        + " where outbox = ? and stage = ? and seq > ?" + dialect.orderBy("outbox, stage", "seq")
                        + " limit ?",
                (result, number) -> new Waiting(
                        result.getLong(1),
                        new Refusal(
                                new Entry(
                                        result.getLong(2), 1, result.getInt(3), result.getLong(4), result.getBytes(5)),
                                Objects.requireNonNull(result.getString(6)))),
                outbox,
                REFUSED,
                after,
                limit));
    }

    @Override
    public long countRefusals(String outbox) {
        return database.transact(dialect -> Objects.requireNonNull(jdbc.queryForObject(
                "select count(*) from " + byStage(dialect) + " where outbox = ? and stage = ?",
                Long.class,
                outbox,
                REFUSED)));
    }

    @Override
    public int replay(String outbox, List<Waiting> refusals, long now) {
        return store.tracked(replayed -> replayed > 0, dialect -> {
            List<Object[]> rows = delete(refusals).stream()
                    .map(each -> rowOf(outbox, WAITING, each.refusal().entry(), now, ""))
                    .toList();
            insert(rows, dialect);
            return rows.size();
        });
    }

    @Override
    public int discard(List<Waiting> refusals) {
        return store.tracked(
                discarded -> discarded > 0, dialect -> delete(refusals).size());
    }

    /** Returns those that were there. The counts of a batch would not say, with some drivers. */
    private List<Waiting> delete(List<Waiting> refusals) {
        List<Waiting> deleted = new ArrayList<>();
        for (Waiting each : refusals) {
            if (jdbc.update("delete from " + ENTRIES + " where seq = ? and stage = ?", each.sequence(), REFUSED) > 0) {
                deleted.add(each);
            }
        }
        return deleted;
    }
}
