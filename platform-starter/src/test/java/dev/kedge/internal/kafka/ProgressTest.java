package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.Tuple;
import dev.kedge.internal.assembly.Feature;
import dev.kedge.internal.assembly.ForwardingTaskFactory;
import dev.kedge.internal.assembly.RunContext;
import dev.kedge.internal.engine.FutureTimes;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

class ProgressTest extends OnABroker {

    private static final long NONE = Progress.NONE;

    record Event(String name, Long time) {}

    @Spout(name = "in", topics = "${in}", eventTime = "time")
    static class EventSpout {
        @Read
        Event read(Event event) {
            return event;
        }
    }

    @Bolt("hold")
    static class HoldingBolt {
        private final Probe.ProbeBolt probe;

        HoldingBolt(Probe probe) {
            this.probe = new Probe.ProbeBolt(probe);
        }

        @Input(from = "in", manualAck = true)
        void take(Event event, Tuple tuple) {
            probe.take(event.name(), tuple);
        }
    }

    /** Takes the spout's progress as the state feature does. */
    static class Onlooker implements Feature {
        volatile Progress progress;

        @Override
        public TaskFactory open(TaskFactory earlier, RunContext launch) {
            return new ForwardingTaskFactory(earlier) {
                @Override
                public OfSpout<?> spout(Component spout, int task) {
                    OfSpout<?> parts = super.spout(spout, task);
                    progress = parts.feed().progress();
                    return parts;
                }
            };
        }
    }

    private static String event(String name, Long time) {
        return "{\"name\":\"" + name + "\",\"time\":" + time + "}";
    }

    private void awaitReading(
            App.Replica replica, long committed, long end, long eventTime, long lastDated, Long... future) {
        Progress progress = replica.context().getBean(Onlooker.class).progress;
        eventually()
                .untilAsserted(() -> assertThat(eventually()
                                .until(progress::latest, Objects::nonNull)
                                .partitions())
                        .containsExactly(
                                new Progress.Partition(
                                        app.in + "-0",
                                        committed,
                                        end,
                                        eventTime,
                                        lastDated,
                                        new FutureTimes(List.of(future))),
                                new Progress.Partition(app.in + "-1", 0, 0, NONE, NONE)));
    }

    @BrokerTest
    void eventTimeIsTheNewestAmongCommittedRecordsThatHaveOneAndOutlastsARestart() {
        long tomorrow = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
        app.partitions(2).send(0, event("a", 2000L), event("held", 1000L), event("b", 5000L), event("c", 3000L));
        App.Replica first =
                app.start(Probe.holding("held"::equals), EventSpout.class, HoldingBolt.class, Onlooker.class);

        eventually().until(() -> first.probe().seen.size() == 4);
        awaitReading(first, 1, 4, 2000, 0);
        first.probe().release();
        awaitReading(first, 4, 4, 5000, 3);

        first.close();
        app.send(0, event("future", tomorrow), event("undated", null), "undecodable");
        try (App.Replica second = app.start(EventSpout.class, HoldingBolt.class, Onlooker.class)) {
            awaitReading(second, 7, 7, 5000, 3, tomorrow);
        }

        app.send(0, event("d", 6000L));
        awaitReading(app.start(EventSpout.class, HoldingBolt.class, Onlooker.class), 8, 8, 6000, 7, tomorrow);
    }
}
