package dev.kedge.internal.observe;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.kedge.Origin;
import dev.kedge.TopologyOperations;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/** The Actuator endpoint {@code topology}. */
@Endpoint(id = TopologyEndpoint.ID, defaultAccess = Access.READ_ONLY)
public final class TopologyEndpoint {

    public static final String ID = "topology";

    private static final Logger LOG = LoggerFactory.getLogger(TopologyEndpoint.class);

    private final Supplier<TopologyObserver> observer;
    private final TopologyOperations operations;
    private final Show showValues;
    private final boolean writable;

    /** Has Actuator's own mapper write the content, so that the application's Jackson settings do not rename it. */
    public record Body<T>(@JsonValue T content) implements OperationResponseBody {}

    /** @param writable whether Actuator permits the write operation; it only tells the page what to offer */
    public TopologyEndpoint(
            Supplier<TopologyObserver> observer, TopologyOperations operations, Show showValues, boolean writable) {
        this.observer = observer;
        this.operations = operations;
        this.showValues = showValues;
        this.writable = writable;
    }

    @ReadOperation
    public Body<TopologyReport> topology() {
        return topology(showValues.isShown(true));
    }

    Body<TopologyReport> topology(boolean shown) {
        return new Body<>(new ReportBuilder(observer.get(), shown).report(writable));
    }

    Body<LineageReport> lineage(boolean shown) {
        LineageReport report = observer.get().lineage.report();
        return new Body<>(shown ? report : report.hidden());
    }

    Body<?> history() {
        return new Body<>(Map.of("spouts", observer.get().history.points()));
    }

    /** The topic, partition and offset name the record for {@code give-up}. A {@code Source} has no topic. */
    @WriteOperation
    public Body<Map<String, Object>> operate(
            @Selector String operation,
            String spout,
            @Nullable String topic,
            @Nullable Integer partition,
            @Nullable Long offset) {
        Map<String, Object> result = Map.of("operation", operation, "spout", spout);
        try {
            observer.get().engine.spout(spout);
            switch (operation) {
                case "pause" -> operations.pause(spout);
                case "resume" -> operations.resume(spout);
                case "give-up" -> {
                    Origin record = recordAt(spout, topic, partition, offset);
                    operations.giveUp(record);
                    result = Map.of("operation", operation, "spout", spout, "record", Labels.of(record));
                }
                case "replay" ->
                    result = Map.of(
                            "operation", operation, "spout", spout, "replayed", operations.replayDeadLetters(spout));
                default ->
                    throw new IllegalArgumentException(
                            "There is no such operation. There are pause, resume, give-up and replay");
            }
        } catch (IllegalArgumentException | IllegalStateException e) {
            String reason = String.valueOf(e.getMessage());
            throw new InvalidEndpointRequestException(reason, reason, e);
        }
        LOG.info("Done at an operator's request: {}", new TreeMap<>(result));
        return new Body<>(result);
    }

    private static Origin recordAt(
            String spout, @Nullable String topic, @Nullable Integer partition, @Nullable Long offset) {
        if (partition == null || offset == null) {
            throw new IllegalArgumentException(
                    "give-up needs the record's partition and offset, and its topic if it has one");
        }
        return new Origin(spout, topic, partition, offset);
    }
}
