package dev.kedge.internal.binding;

import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One {@code @Spout} or {@code @Bolt} bean.
 *
 * @param kafka what it reads, if it is a Kafka spout
 */
public record Declaration(
        Component component,
        String beanName,
        Class<?> type,
        List<Operation> operations,
        RetryOverrides retry,
        @Nullable KafkaInput kafka,
        @Nullable Windowing windowing) {

    /**
     * A {@code @Windowed}.
     *
     * @param size that of sessions is their gap, and that of calendar windows is an average
     * @param calendar null unless it has a zone
     */
    public record Windowing(
            Duration size,
            Duration slide,
            Duration lateness,
            String lateStream,
            boolean sessions,
            @Nullable Calendar calendar) {

        public boolean slides() {
            return slide.compareTo(size) < 0;
        }
    }

    /** A size and a slide in days, weeks or months. */
    public record Calendar(ZoneId zone, ChronoUnit unit, long size, long slide) {}

    /** Its {@code @Join} handler. */
    public Optional<Operation> join() {
        return operations.stream()
                .filter(operation -> operation.joining() != null)
                .findFirst();
    }

    /** Whether it has panes, which its watermark closes. */
    public boolean isTimed() {
        return windowing != null || join().isPresent();
    }

    /** Whether it folds each tuple into one slice of its sliding windows. */
    public boolean isSliced() {
        return windowing != null
                && windowing.slides()
                && !operations(Operation.Role.MERGE).isEmpty();
    }

    public String name() {
        return component.name();
    }

    public List<Operation> operations(Operation.Role role) {
        return operations.stream().filter(operation -> operation.role() == role).toList();
    }

    /** The handler of an edge, or of the declared edge that it relays. Empty for an edge that Kedge added. */
    public Optional<Operation> handlerOf(Edge edge) {
        return operations.stream()
                .filter(operation -> operation.edges().contains(edge.declared()))
                .findFirst();
    }

    Declaration with(Component changed) {
        return new Declaration(changed, beanName, type, operations, retry, kafka, windowing);
    }
}
