package dev.kedge.internal.observe;

import dev.kedge.Origin;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON of {@code topology/lineage}: recent failures and sampled trees, newest first. */
public record LineageReport(List<Failed> failures, List<Tree> trees) {

    /**
     * The latest failed attempt at a tuple.
     *
     * @param origins the first of the records that it descends from
     * @param path the tuple, last, and its nearest ancestors; empty if a spout failed on the record itself
     */
    public record Failed(String time, String tuple, FailureReport error, List<Origin> origins, List<Ancestor> path) {

        Failed hidden() {
            return new Failed(
                    time,
                    tuple,
                    error.hidden(),
                    origins,
                    path.stream().map(Ancestor::hidden).toList());
        }
    }

    /** A tuple on a path, by the component and task that emitted it. */
    public record Ancestor(
            String id,
            List<String> parents,
            String source,
            int task,
            String stream,
            @Nullable String key,
            Map<String, String> values,
            Map<String, String> annotations) {

        Ancestor hidden() {
            Map<String, String> masked = new LinkedHashMap<>(values);
            masked.replaceAll((field, value) -> Labels.HIDDEN);
            return new Ancestor(
                    id, parents, source, task, stream, key == null ? null : Labels.HIDDEN, masked, annotations);
        }
    }

    /**
     * A sampled record's tree.
     *
     * @param truncated whether it had more steps than were kept
     */
    public record Tree(
            String time, Origin origin, String outcome, double millis, boolean truncated, List<Attempt> steps) {

        Tree hidden() {
            return new Tree(
                    time,
                    origin,
                    outcome,
                    millis,
                    truncated,
                    steps.stream().map(Attempt::hidden).toList());
        }
    }

    /**
     * One step of a tree.
     *
     * @param parent the position of the step that emitted its tuple; null if the spout did without one
     * @param startMillis since the record was read
     * @param queuedMillis since that step, or the tuple's previous attempt, ended; a step ends with its commit
     * @param runningMillis null if it outlasted the tree
     * @param commitMillis from the end of the call until its state was committed; null if it had none to commit
     * @param heldMillis from the end of the call until a manual ack or failure
     * @param error the class of what it threw
     */
    public record Attempt(
            String tuple,
            @Nullable Integer parent,
            String component,
            int task,
            @Nullable String stream,
            @Nullable String key,
            int attempt,
            double startMillis,
            double queuedMillis,
            @Nullable Double runningMillis,
            @Nullable Double commitMillis,
            @Nullable Double heldMillis,
            @Nullable String error) {

        Attempt hidden() {
            return new Attempt(
                    tuple,
                    parent,
                    component,
                    task,
                    stream,
                    key == null ? null : Labels.HIDDEN,
                    attempt,
                    startMillis,
                    queuedMillis,
                    runningMillis,
                    commitMillis,
                    heldMillis,
                    error);
        }
    }

    LineageReport hidden() {
        return new LineageReport(
                failures.stream().map(Failed::hidden).toList(),
                trees.stream().map(Tree::hidden).toList());
    }
}
