package dev.kedge.internal.observe;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.kedge.TopologyOperations;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.util.StringUtils;

/** The Actuator endpoint {@code topology}. */
@Endpoint(id = TopologyEndpoint.ID, defaultAccess = Access.READ_ONLY)
public final class TopologyEndpoint {

    public static final String ID = "topology";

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

    Requests requests(boolean shown) {
        return new Requests(observer.get(), operations, shown);
    }

    /**
     * The writes as JMX has them. The topic, partition and offset name the record for {@code give-up}. A {@code Source}
     * has no topic.
     */
    @WriteOperation
    public Body<Map<String, Object>> operate(
            @Selector String operation,
            String spout,
            @Nullable String topic,
            @Nullable Integer partition,
            @Nullable Long offset) {
        Map<String, @Nullable Object> given = new HashMap<>();
        given.put("spout", spout);
        // A console sends an empty text for a field that is left blank.
        given.put("topic", StringUtils.hasLength(topic) ? topic : null);
        given.put("partition", partition);
        given.put("offset", offset);
        given.values().removeIf(Objects::isNull);
        try {
            return new Body<>(requests(showValues.isShown(true)).write(operation, new Parameters(given), null));
        } catch (IllegalArgumentException | IllegalStateException e) {
            String reason = String.valueOf(e.getMessage());
            throw new InvalidEndpointRequestException(reason, reason, e);
        }
    }
}
