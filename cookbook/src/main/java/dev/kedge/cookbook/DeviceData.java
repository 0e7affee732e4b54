package dev.kedge.cookbook;

import dev.kedge.Batch;
import dev.kedge.Bolt;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.Merge;
import dev.kedge.Pane;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.RetryPolicy;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.WindowEnd;
import dev.kedge.Windowed;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Parses readings, and fans them out to storage, alerts and five-minute statistics that slide by the minute. */
final class DeviceData {

    private DeviceData() {}

    record Reading(String device, Instant time, double celsius) {}

    record Sum(long count, double total) {}

    record Mean(String device, Instant end, double celsius) {}

    interface Archive {
        void store(List<Reading> readings);
    }

    @Spout(name = "readings", topics = "readings", key = "device", eventTime = "time")
    static class Readings {
        @Read
        @RetryPolicy(fatal = RuntimeException.class)
        Reading parse(String line) {
            String[] columns = line.split(",", -1);
            return new Reading(columns[0], Instant.parse(columns[1]), Double.parseDouble(columns[2]));
        }
    }

    @Bolt("raw")
    static class Raw {
        private final Archive archive;

        Raw(Archive archive) {
            this.archive = archive;
        }

        @Input(from = "readings", grouping = Grouping.SHUFFLE)
        @Batch
        void store(List<Reading> readings) {
            archive.store(readings);
        }
    }

    @Bolt("alerts")
    @Publish(topic = "overheating")
    static class Alerts {
        /** One alert when a device becomes hot, and none while it stays so. */
        @Input(from = "readings", groupBy = "device")
        Optional<Reading> check(Reading reading, State<Boolean> hot) {
            boolean was = hot.orElse(false);
            boolean is = reading.celsius() > 80;
            hot.set(is);
            return is && !was ? Optional.of(reading) : Optional.empty();
        }
    }

    @Bolt("means")
    @Windowed(size = "5m", slide = "1m", lateness = "30s")
    @Publish(topic = "mean-temperatures")
    static class Means {
        @Input(from = "readings", groupBy = "device")
        void add(Reading reading, State<Sum> sum) {
            Sum before = sum.orElse(new Sum(0, 0));
            sum.set(new Sum(before.count() + 1, before.total() + reading.celsius()));
        }

        /** With this, a reading changes one minute's sum, and not five windows'. */
        @Merge
        Sum merge(Sum earlier, Sum later) {
            return new Sum(earlier.count() + later.count(), earlier.total() + later.total());
        }

        @WindowEnd
        Mean close(Pane<String, Sum> pane) {
            return new Mean(
                    pane.key(), pane.end(), pane.value().total() / pane.value().count());
        }
    }
}
