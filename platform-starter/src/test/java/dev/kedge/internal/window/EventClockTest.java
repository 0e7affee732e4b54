package dev.kedge.internal.window;

import static dev.kedge.internal.engine.Progress.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.internal.engine.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventClockTest {

    private static final long SECOND = 1_000;
    private static final long DAY = 86_400 * SECOND;
    private static final long LONG_AGO = 100 * DAY;

    private long now = 1_000 * DAY;
    private final Topic orders = new Topic(2);
    private final Topic refunds = new Topic(1);
    private EventClock clock = new EventClock(Map.of("orders", orders, "refunds", refunds), 10 * SECOND);
    private long firstDue = Long.MAX_VALUE;
    private long time = NONE;

    @Test
    void timeIsTheLeastAmongCommittedRecordsHoweverLongABacklogLasts() {
        orders.write(0, LONG_AGO + DAY).commit(0);
        refunds.write(0, LONG_AGO + DAY).commit(0);
        orders.write(1, LONG_AGO).commit(1).write(1, LONG_AGO + DAY);

        assertThat(after(600)).isEqualTo(LONG_AGO);
    }

    @Test
    void anEmptyPartitionHoldsTimeUntilItIsIdle() {
        orders.write(0, LONG_AGO).commit(0).write(0, LONG_AGO);

        assertThat(after(9)).isEqualTo(NONE);
        assertThat(after(2)).isEqualTo(LONG_AGO);
    }

    @Test
    void aPartitionGoesIdleHoweverRarelyTimeIsRead() {
        orders.write(0, LONG_AGO).commit(0).write(0, LONG_AGO);

        for (int i = 1; i <= 120; i++) {
            now += 500;
            clock.observe(now);
            time = i % 40 == 0 ? clock.read(now, time, () -> firstDue) : time;
        }

        assertThat(time).isEqualTo(LONG_AGO);
    }

    @Test
    void whenAllAreIdleTimeRunsOnFromTheNewestEvent() {
        orders.write(0, LONG_AGO).commit(0).write(1, LONG_AGO - DAY).commit(1);

        assertThat(after(70)).isEqualTo(LONG_AGO + 70 * SECOND);
    }

    @Test
    void timeNeverRunsPastTheClock() {
        time = now + DAY;
        orders.write(0, now).commit(0);
        after(30);

        assertThat(clock.read(now, time, () -> firstDue)).isEqualTo(now);
    }

    @Test
    void recordsThatKeepComingWithTheSameTimeAreNotQuiet() {
        for (int i = 0; i < 30; i++) {
            orders.write(0, LONG_AGO).commit(0);
            after(2);
        }

        assertThat(time).isEqualTo(LONG_AGO);
    }

    @Test
    void aBrokerThatIsDownIsNotQuietEvenInHindsight() {
        orders.write(0, LONG_AGO).commit(0);
        long before = after(20);

        orders.frozen = orders.latest();
        assertThat(after(300)).isEqualTo(before);
        orders.frozen = null;

        assertThat(after(9)).isEqualTo(before);
        assertThat(after(2)).isEqualTo(before + 11 * SECOND);
    }

    @Test
    void aPauseOfThisProcessIsNotQuietEither() {
        orders.write(0, LONG_AGO).commit(0);
        long before = after(20);

        now += DAY;

        assertThat(after(9)).isEqualTo(before);
    }

    @Test
    void anIdleTopicIsNotPassedOverOnAReadingOlderThanTheOthersCommit() {
        after(20);
        refunds.frozen = refunds.latest();
        now += 100;
        refunds.write(0, LONG_AGO);
        orders.write(0, LONG_AGO + DAY).commit(0);

        assertThat(after(2)).isEqualTo(NONE);
        refunds.frozen = null;
        assertThat(after(2)).isEqualTo(NONE);
        refunds.commit(0);
        assertThat(after(2)).isEqualTo(LONG_AGO);
    }

    @Test
    void anIdlePartitionHoldsTimeAgainAsSoonAsItHasABacklog() {
        orders.write(0, LONG_AGO).commit(0);
        long before = after(20);

        refunds.write(0, LONG_AGO + 30 * SECOND);

        assertThat(after(600)).isEqualTo(before);
    }

    @Test
    void aFutureDatedRecordMovesNothing() {
        orders.write(0, LONG_AGO).write(0, now + DAY).commit(0);

        assertThat(after(30)).isEqualTo(LONG_AGO + 30 * SECOND);
    }

    @Test
    void aPartitionThatAlwaysHasFutureDatedRecordsInFlightHoldsNothing() {
        for (int i = 0; i < 30; i++) {
            refunds.commit(0).write(0, now + DAY);
            orders.write(0, LONG_AGO + i).commit(0);
            after(1);
        }

        assertThat(time).isGreaterThan(LONG_AGO + 25).isLessThan(LONG_AGO + 30);
    }

    @Test
    void withNoEventTimeAtAllOnlyAPaneThatIsDueMovesTime() {
        firstDue = now + 60 * SECOND;
        orders.write(0, now + 30 * SECOND).commit(0);

        assertThat(after(59)).isEqualTo(NONE);
        assertThat(after(1)).isEqualTo(now);
    }

    @Test
    void runningOnResumesAfterARestart() {
        orders.write(0, LONG_AGO).commit(0);
        after(100);

        clock = new EventClock(Map.of("orders", orders, "refunds", refunds), 10 * SECOND);

        assertThat(after(20)).isEqualTo(LONG_AGO + 120 * SECOND);
    }

    @Test
    void aRecordCountsForNoMoreThanTheTimeItWasWritten() {
        assertThat(Progress.creditedTime(now - SECOND, now - DAY, now)).isEqualTo(now - DAY);
    }

    private long after(int seconds) {
        time = Math.max(time, clock.read(now, time, () -> firstDue));
        for (int i = 0; i < 2 * seconds; i++) {
            now += 500;
            time = Math.max(time, clock.read(now, time, () -> firstDue));
        }
        return time;
    }

    private final class Topic implements Progress {
        private final List<List<Long>> credited = new ArrayList<>();
        private final int[] committed;
        Reading frozen;

        Topic(int partitions) {
            committed = new int[partitions];
            IntStream.range(0, partitions).forEach(ignored -> credited.add(new ArrayList<>()));
        }

        Topic write(int partition, long eventTime) {
            credited.get(partition).add(Progress.creditedTime(eventTime, now, now));
            return this;
        }

        Topic commit(int partition) {
            committed[partition] = credited.get(partition).size();
            return this;
        }

        @Override
        public Reading latest() {
            return frozen != null
                    ? frozen
                    : new Reading(
                            now,
                            IntStream.range(0, committed.length)
                                    .mapToObj(this::partition)
                                    .toList());
        }

        private Partition partition(int number) {
            List<Long> log = credited.get(number);
            long newest = NONE;
            long lastDated = NONE;
            for (int offset = 0; offset < committed[number]; offset++) {
                newest = Math.max(newest, log.get(offset));
                lastDated = log.get(offset) == NONE ? lastDated : offset;
            }
            return new Partition("p" + number, committed[number], log.size(), newest, lastDated);
        }
    }
}
