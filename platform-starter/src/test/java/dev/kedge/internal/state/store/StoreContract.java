package dev.kedge.internal.state.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/** What every store must do. Each test has a bolt of its own, so that they can share a database. */
abstract class StoreContract {

    private static final AtomicLong MARKS = new AtomicLong();

    final String bolt = "shop/" + UUID.randomUUID();
    final Namespace values = new Namespace(bolt, Namespace.Kind.VALUE);
    final Namespace expired = new Namespace(bolt, Namespace.Kind.EXPIRED);
    Store store;

    abstract Store store();

    @BeforeEach
    void open() {
        store = store();
        assertThat(store.watermark(bolt)).isEqualTo(Store.NO_WATERMARK);
    }

    /** By turns, that of a Kafka record and one that has a row to itself. */
    static Mark mark(long retention) {
        long number = MARKS.incrementAndGet();
        return number % 2 == 0
                ? new Mark(new MarkId.Position("orders:0", number, 0, ""), 0, null, retention)
                : new Mark(new MarkId.Digest(UUID.randomUUID()), -7, null, retention);
    }

    static StateRow row(long due) {
        return new StateRow(UUID.randomUUID(), 1, "\"k\"", "0", 0, due);
    }

    static Changes.Update update(StateRow read, String value, long due) {
        return new Changes.Update(
                read.version(), new StateRow(read.id(), read.version() + 1, read.key(), value, 0, due));
    }

    Changes inserting(List<Mark> marks, List<StateRow> rows, long openUntil) {
        return new Changes(values, 0, marks, rows, List.of(), List.of(), openUntil);
    }

    Changes updating(Mark mark, Changes.Update update) {
        return new Changes(values, 0, List.of(mark), List.of(), List.of(update), List.of(), StateRow.NEVER);
    }

    StateRow stored(long due) {
        StateRow row = row(due);
        assertThat(store.write(inserting(List.of(), List.of(row), StateRow.NEVER)))
                .isTrue();
        return row;
    }

    Mark written(long at, long retention) {
        Mark mark = mark(retention);
        assertThat(store.write(new Changes(values, at, List.of(mark), List.of(), List.of(), List.of(), StateRow.NEVER)))
                .isTrue();
        return mark;
    }

    boolean has(Mark mark) {
        return store.read(bolt, List.of(mark.id()), List.of()).marks().containsKey(mark.id());
    }

    @Test
    void pagesThroughRowsFindsThemByKeyAndErasesThem() {
        List<StateRow> rows = List.of(stored(1), stored(2), stored(StateRow.NEVER));
        StateRow other = new StateRow(UUID.randomUUID(), 1, "\"other\"", "0", 0, 3);
        store.put(expired, row(1));
        store.put(values, other);

        List<StateRow> met = new ArrayList<>(store.page(values, null, 3));
        met.addAll(store.page(values, met.get(2).id(), 3));
        assertThat(met).hasSize(4).containsAll(rows).contains(other);
        assertThat(store.rowsOf(values, "\"k\"")).isEqualTo(rows);

        assertThat(store.erase(List.of(other.id(), UUID.randomUUID()))).isEqualTo(1);
        assertThat(store.page(values, null, 9)).containsExactlyInAnyOrderElementsOf(rows);
    }

    @Test
    void findsAllOfARecordsMarksWhateverTheirRoutes() {
        List<Mark> marks = Stream.of(
                        new MarkId.Position("orders:0", 4, 9, "/a:b:0"),
                        new MarkId.Position("orders:0", 5, 8, "/a:b:0"),
                        new MarkId.Position("orders:0", 5, 9, "/a:b:0"),
                        new MarkId.Position("orders:0", 5, 9, "/c:d:7"),
                        new MarkId.Position("orders:0", 6, 9, "/a:b:0"))
                .map(id -> new Mark(id, 0, null, 5))
                .toList();
        store.write(inserting(marks, List.of(), StateRow.NEVER));

        MarkId any = new MarkId.Position("orders:0", 5, 9, "").anyRoute();

        assertThat(store.read(bolt, List.of(any), List.of()).marks().keySet())
                .isEqualTo(
                        store.schemaVersion() == 1
                                ? Set.of()
                                : Set.of(marks.get(2).id(), marks.get(3).id()));
    }

    @Test
    void readsBackWhatWasWrittenAndNothingElse() {
        String awkward = "\"'); -- \\u0000 \\\\ {a,b} NULL " + "x".repeat(100_000) + "\"";
        Mark mark = new Mark(new MarkId.Digest(UUID.randomUUID()), Long.MIN_VALUE, awkward, 5);
        StateRow row = new StateRow(UUID.randomUUID(), -1, awkward, awkward, -60_000, 0);
        StateRow bare = new StateRow(UUID.randomUUID(), 2, "null", null, 0, StateRow.NEVER);
        store.write(inserting(List.of(mark), List.of(row, bare), StateRow.NEVER));

        Snapshot found =
                store.read(bolt, List.of(mark.id(), mark(5).id()), List.of(row.id(), bare.id(), UUID.randomUUID()));

        assertThat(found.marks().values()).containsExactly(mark.writtenAt(0));
        assertThat(found.rows().values()).containsExactlyInAnyOrder(row, bare);
    }

    @Test
    void namesAndKeysThatDifferInCaseAccentsOrSpacesAreKeptApart() {
        Namespace upper = new Namespace(bolt.replace("shop", "SHOP"), Namespace.Kind.VALUE);
        List<StateRow> rows = Stream.of("e", "E", "e ", "\u00e9", "\ud83d\ude00", "\ud83d\ude01")
                .map(key -> new StateRow(UUID.randomUUID(), 1, asciiJson(key), '"' + key + '"', 0, 5))
                .toList();
        store.write(inserting(List.of(mark(5), mark(5)), rows, StateRow.NEVER));
        store.advanceWatermark(bolt, 60);

        assertThat(rows)
                .allSatisfy(row -> assertThat(store.rowsOf(values, row.key())).containsExactly(row));
        assertThat(store.watermark(upper.bolt())).isEqualTo(Store.NO_WATERMARK);
        assertThat(store.hasRows(upper)).isFalse();
        assertThat(store.hasMarks(upper.bolt())).isFalse();
        assertThat(store.bolts(upper.bolt())).containsExactly(upper.bolt());
    }

    private static String asciiJson(String text) {
        return JsonMapper.builder()
                .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                .build()
                .writeValueAsString(text);
    }

    @Test
    void aWriteThatChangesNothingStillCounts() {
        StateRow row = stored(5);

        assertThat(store.write(updating(mark(5), new Changes.Update(row.version(), row))))
                .isTrue();
        assertThat(store.lease(bolt, 1, 0, 10)).isTrue();
        assertThat(store.lease(bolt, 1, 0, 10)).isTrue();
    }

    @Test
    void rowsThatAreMovedTogetherGetIdsOfTheirOwnAndLeaveOnlyTheNamespaceThatIsNamed() {
        IntStream.range(0, 3).forEach(this::stored);
        assertThat(store.moveDue(values, expired, 9, 9)).isEqualTo(3);
        List<UUID> ids = store.page(expired, null, 9).stream().map(StateRow::id).toList();
        Namespace dead = new Namespace(bolt, Namespace.Kind.DEAD);

        assertThat(store.moveFrom(values, ids, dead)).isZero();
        assertThat(store.moveFrom(expired, ids, dead)).isEqualTo(3);
        assertThat(store.count(dead)).isEqualTo(3);
    }

    @Test
    void aMarkThatExistsRefusesTheWholeWrite() {
        Mark applied = written(0, 5);
        Mark fresh = mark(5);
        StateRow row = row(StateRow.NEVER);

        assertThat(store.write(inserting(List.of(fresh, applied), List.of(row), StateRow.NEVER)))
                .isFalse();

        assertThat(has(fresh)).isFalse();
        assertThat(store.find(row.id())).isEmpty();
    }

    @Test
    void aWriterThatReadAnOlderVersionIsFenced() {
        StateRow read = stored(StateRow.NEVER);
        Changes.Update winner = update(read, "1", 9);
        assertThat(store.write(updating(mark(5), winner))).isTrue();
        Mark stale = mark(5);

        assertThat(store.write(updating(stale, update(read, "2", 9)))).isFalse();
        assertThat(store.write(inserting(List.of(stale), List.of(read), StateRow.NEVER)))
                .isFalse();
        assertThat(store.write(
                        new Changes(values, 0, List.of(stale), List.of(), List.of(), List.of(read), StateRow.NEVER)))
                .isFalse();

        assertThat(has(stale)).isFalse();
        assertThat(store.find(read.id())).contains(winner.row());
    }

    @Test
    void oneStaleCellAmongSeveralRefusesThemAll() {
        Changes.Update first = update(stored(1), null, 2);
        Changes.Update second = update(stored(1), "2", StateRow.NEVER);
        Changes.Update stale = new Changes.Update(99, second.row());
        Function<List<Changes.Update>, Changes> all =
                updates -> new Changes(values, 0, List.of(), List.of(), updates, List.of(), StateRow.NEVER);

        assertThat(store.write(all.apply(List.of(first, stale)))).isFalse();
        assertThat(store.write(all.apply(List.of(first, second)))).isTrue();

        assertThat(store.find(first.row().id())).contains(first.row());
        assertThat(store.find(second.row().id())).contains(second.row());
    }

    @Test
    void aDeletedCellCannotBeUpdated() {
        StateRow read = stored(5);
        assertThat(store.write(new Changes(values, 0, List.of(), List.of(), List.of(), List.of(read), StateRow.NEVER)))
                .isTrue();

        assertThat(store.write(updating(mark(5), update(read, "1", 5)))).isFalse();
        assertThat(store.earliestDue(values)).isEqualTo(StateRow.NEVER);
    }

    @Test
    void theWatermarkNeverGoesBackAndClosesWindowsToWriters() {
        store.advanceWatermark(bolt, 60);
        store.advanceWatermark(bolt, 10);
        Mark refused = mark(5);

        assertThat(store.read(bolt, List.of(), List.of()).watermark()).isEqualTo(60);
        assertThat(store.write(inserting(List.of(refused), List.of(row(60)), 60)))
                .isFalse();
        assertThat(has(refused)).isFalse();
        assertThat(store.write(inserting(List.of(mark(5)), List.of(row(61)), 61)))
                .isTrue();
    }

    @Test
    void dueCellsComeEarliestFirstAndOnceEachPageByPage() {
        List<StateRow> due =
                IntStream.of(30, 10, 20, 20, 20, -5).mapToObj(this::stored).toList();
        stored(31);
        stored(StateRow.NEVER);

        List<StateRow> seen = new ArrayList<>();
        for (List<StateRow> page = store.due(values, 30, null, 2);
                !page.isEmpty();
                page = store.due(values, 30, page.get(page.size() - 1), 2)) {
            assertThat(page).hasSize(2);
            seen.addAll(page);
        }

        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(due)
                .map(StateRow::due)
                .isSorted();
        assertThat(store.earliestDue(values)).isEqualTo(-5);
        assertThat(store.earliestDue(expired)).isEqualTo(StateRow.NEVER);
    }

    @Test
    void movingADueCellFreesItsKeyAndFencesItsReader() {
        StateRow first = stored(10);
        StateRow second = stored(20);
        StateRow later = stored(21);

        assertThat(store.moveDue(values, expired, 20, 1)).isEqualTo(1);
        assertThat(store.find(second.id())).isPresent();
        assertThat(store.moveDue(values, expired, 20, 5)).isEqualTo(1);

        assertThat(store.write(updating(mark(5), update(first, "1", 99)))).isFalse();
        assertThat(store.write(inserting(List.of(), List.of(first), StateRow.NEVER)))
                .isTrue();
        assertThat(store.moveDue(values, expired, 20, 5)).isEqualTo(1);
        assertThat(store.due(expired, 99, null, 9)).map(StateRow::due).containsExactly(10L, 10L, 20L);
        assertThat(store.due(values, 99, null, 9)).containsExactly(later);
    }

    @Test
    void aCellThatIsMovedByIdStaysAsItWas() {
        StateRow row = stored(10);

        assertThat(store.move(List.of(row.id(), UUID.randomUUID()), expired)).isEqualTo(1);

        assertThat(store.earliestDue(values)).isEqualTo(StateRow.NEVER);
        assertThat(store.due(expired, 10, null, 9)).containsExactly(row);
    }

    @Test
    void putReplacesAndDueCellsAreDeletedInBoundedSteps() {
        StateRow renewed = row(1);
        store.put(values, renewed);
        store.put(values, update(renewed, "7", 50).row());
        IntStream.range(0, 3).forEach(this::stored);

        assertThat(store.deleteDue(values, 10, 2)).isEqualTo(2);
        assertThat(store.deleteDue(values, 10, 2)).isEqualTo(1);

        assertThat(store.due(values, 99, null, 9)).map(StateRow::value).containsExactly("7");
        store.delete(List.of(renewed.id(), UUID.randomUUID()));
        assertThat(store.find(renewed.id())).isEmpty();
    }

    @Test
    void aLeaseIsHeldUntilItRunsOut() {
        assertThat(store.lease(bolt, 1, 0, 10)).isTrue();
        assertThat(store.lease(bolt, 2, 9, 19)).isFalse();
        assertThat(store.lease(bolt, 1, 9, 19)).isTrue();
        assertThat(store.lease(bolt, 2, 19, 29)).isTrue();
        assertThat(store.lease(bolt, 1, 20, 30)).isFalse();
    }

    @Test
    void retentionCountsFromTheCommitOfTheRecordNotFromTheWrite() {
        Mark brief = written(0, 100);
        Mark alsoBrief = written(1, 100);
        Mark lasting = written(0, 500);
        Mark unsettled = written(10, 100);
        assertThat(store.purgeMarks(bolt, 5_000, 10)).isZero();

        store.settle(bolt, 10, 5_000);
        store.settle(bolt, 10, 5_000);

        assertThat(store.purgeMarks(bolt, 5_099, 10)).isZero();
        assertThat(store.purgeMarks(bolt, 5_100, 1)).isEqualTo(1);
        assertThat(store.purgeMarks(bolt, 5_100, 10)).isEqualTo(1);
        assertThat(Stream.of(brief, alsoBrief, lasting, unsettled).filter(this::has))
                .containsExactly(lasting, unsettled);
        assertThat(store.purgeMarks(bolt, 5_500, 10)).isEqualTo(1);
        assertThat(has(unsettled)).isTrue();
    }

    @Test
    void aRoundMayBeLargerThanOneStatementTakes() {
        List<Mark> marks = LongStream.range(0, 10_001)
                .boxed()
                .flatMap(block -> Stream.of(
                        new MarkId.Digest(new UUID(bolt.hashCode(), block)),
                        new MarkId.Position("orders:0", 5000 * block, 0, "")))
                .map(id -> new Mark(id, 0, null, 5))
                .toList();

        assertThat(store.write(inserting(marks, List.of(), StateRow.NEVER))).isTrue();

        assertThat(store.read(bolt, marks.stream().map(Mark::id).toList(), List.of())
                        .marks())
                .hasSize(marks.size());
    }

    @Test
    void writersThatRaceForTheSameTuplesApplyEachOnce() throws Exception {
        UUID counter = stored(StateRow.NEVER).id();
        List<Mark> tuples = Stream.generate(() -> mark(5)).limit(40).toList();
        Callable<Void> applyAll = () -> {
            for (Mark tuple : tuples) {
                boolean applied = false;
                while (!applied) {
                    Snapshot found = store.read(bolt, List.of(tuple.id()), List.of(counter));
                    StateRow read = found.rows().get(counter);
                    String next = String.valueOf(Long.parseLong(read.value()) + 1);
                    applied = !found.marks().isEmpty()
                            || store.write(updating(tuple, update(read, next, StateRow.NEVER)));
                }
            }
            return null;
        };

        together(List.of(applyAll, applyAll, applyAll));

        assertThat(store.find(counter).orElseThrow().value()).isEqualTo("40");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void marksThatComeInAnyOrderAndGroupingBehaveAsASet(long seed) {
        Random random = new Random(seed);
        Map<MarkId, Mark> model = new HashMap<>();
        int refusals = 0;
        for (int round = 0; round < 120; round++) {
            List<Mark> marks = Stream.generate(() -> anyMark(random))
                    .limit(1 + random.nextInt(12))
                    .toList();
            List<MarkId> ids = marks.stream().map(Mark::id).toList();
            List<Mark> known = ids.stream()
                    .distinct()
                    .map(model::get)
                    .filter(Objects::nonNull)
                    .toList();

            assertThat(store.read(bolt, ids, List.of()).marks().values())
                    .usingRecursiveFieldByFieldElementComparatorIgnoringFields("tuple")
                    .containsExactlyInAnyOrderElementsOf(known);
            boolean allNew = known.isEmpty() && Set.copyOf(ids).size() == ids.size();
            assertThat(store.write(inserting(marks, List.of(), StateRow.NEVER))).isEqualTo(allNew);
            if (allNew) {
                marks.forEach(mark -> model.put(mark.id(), mark.writtenAt(0)));
            } else {
                refusals++;
            }
        }

        assertThat(refusals).isBetween(20, 100);
        assertThat(store.read(bolt, model.keySet(), List.of()).marks()).containsOnlyKeys(model.keySet());
        assertThat(store.read(bolt + "2", model.keySet(), List.of()).marks()).isEmpty();
    }

    /** Around the edge of a block, and with tuples that differ in only one part of their ids. */
    private static Mark anyMark(Random random) {
        MarkId id = new MarkId.Position(
                "orders:" + random.nextInt(2),
                4016 + random.nextInt(160),
                random.nextBoolean() ? -1 : 1_800_000_000_000L,
                "/split:default:" + random.nextInt(3));
        return new Mark(id, 0, random.nextBoolean() ? null : "[" + random.nextInt() + "]", 5L * random.nextInt(3));
    }

    @Test
    void writersThatRaceWithRoundsOfOtherSizesAndNoValueInCommonApplyEachTupleOnce() throws Exception {
        List<Mark> tuples = IntStream.range(0, 300)
                .mapToObj(i -> new Mark(new MarkId.Position("orders:" + i % 2, i, 0, ""), 0, null, 5))
                .toList();
        Queue<Mark> applied = new ConcurrentLinkedQueue<>();
        IntFunction<Callable<Void>> inRoundsOf = size -> () -> {
            for (int from = 0; from < tuples.size(); from += size) {
                List<Mark> fresh = new ArrayList<>(tuples.subList(from, from + size));
                while (!fresh.isEmpty()) {
                    Snapshot found =
                            store.read(bolt, fresh.stream().map(Mark::id).toList(), List.of());
                    fresh.removeIf(mark -> found.marks().containsKey(mark.id()));
                    if (!fresh.isEmpty() && store.write(inserting(fresh, List.of(), StateRow.NEVER))) {
                        applied.addAll(fresh);
                        fresh.clear();
                    }
                }
            }
            return null;
        };

        together(IntStream.of(1, 1, 3, 4, 5).mapToObj(inRoundsOf).toList());

        assertThat(applied).containsExactlyInAnyOrderElementsOf(tuples);
    }

    @Test
    void noPaneAppearsBehindTheWatermarkOnceItHasBeenRead() throws Exception {
        List<StateRow> sealed = new ArrayList<>();
        for (long end = 1; end <= 30; end++) {
            long closing = end;
            Callable<Void> fold = () -> {
                store.write(inserting(List.of(), List.of(row(closing)), closing));
                return null;
            };
            Callable<Void> seal = () -> {
                store.advanceWatermark(bolt, closing);
                List<StateRow> due = store.due(values, closing, null, 100);
                due.stream().filter(row -> row.due() == closing).forEach(sealed::add);
                return null;
            };
            together(List.of(fold, fold, seal));
        }

        assertThat(store.due(values, 30, null, 100)).isEqualTo(sealed);
    }

    @Test
    void aRowThatIsInsertedAndDeletedTogetherIsProvedAbsent() {
        Function<StateRow, Changes> probe = row -> new Changes(
                expired,
                0,
                List.of(),
                List.of(),
                List.of(),
                List.of(row),
                StateRow.NEVER,
                Map.of(values.kind(), List.of(row)),
                List.of());
        StateRow absent = row(5);
        StateRow present = stored(5);

        assertThat(store.write(probe.apply(absent))).isTrue();
        assertThat(store.write(probe.apply(present))).isFalse();

        assertThat(store.rows(values, null, 9)).containsExactly(present);
    }

    static void together(List<Callable<Void>> jobs) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Void> job : jobs.stream().map(threads::submit).toList()) {
                job.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }
}
