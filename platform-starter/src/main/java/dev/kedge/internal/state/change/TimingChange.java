package dev.kedge.internal.state.change;

import dev.kedge.internal.state.change.BoltHistory.Remains;
import dev.kedge.internal.state.change.BoltShape.Join;
import dev.kedge.internal.state.change.BoltShape.Side;
import dev.kedge.internal.state.change.BoltShape.Window;
import dev.kedge.internal.state.store.Namespace.Kind;
import dev.kedge.internal.state.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Puts into words what it means that a bolt has run with other windows, sessions or another join. */
record TimingChange(WatchedBolt bolt, BoltShape then, Remains left, ShapeChange.Present present) {

    /** Empty once the watermark has passed all that the two shapes share. */
    List<Notice> notices() {
        BoltShape now = bolt.shape();
        if (!now.hasPanes() || !then.hasPanes() || left.counted() == Store.NO_WATERMARK) {
            return List.of();
        }
        long over = Math.max(now.closedBy(left.counted() - 1), left.counted());
        List<Notice> notices = new ArrayList<>();
        if (present.watermark() >= over) {
            return notices;
        }
        if (!now.timing().equals(then.timing()) || !Objects.equals(now.window(), then.window())) {
            notices.add(notice(
                    factsOf(now) + " " + factsOf(then),
                    "'%s' has %s, and has run with %s. %s"
                            .formatted(bolt.name(), now.timing(), otherTiming(), consequence(over))));
        } else if (now.kind() == Kind.SLICES && then.kind() == Kind.PANE && left.at() > present.startedAt()) {
            notices.add(notice(
                    "sliced",
                    ("'%s' has gained @Merge, and a replica without it has run beside this one. A window that it sent"
                                    + " meanwhile lacks the tuples that the new replicas took. Windows that end after %s are whole.")
                            .formatted(bolt.name(), Instant.ofEpochMilli(left.at()))));
        }
        if (now.join() != null && then.join() != null) {
            compareSides(now.join(), then.join(), notices);
        }
        return notices;
    }

    private static String factsOf(BoltShape shape) {
        Window window = shape.window();
        return window == null || window.calendar() != null
                ? shape.timing()
                : "Window[size=" + window.size() + ", slide=" + window.slide() + "]";
    }

    private String otherTiming() {
        Window own = bolt.shape().window();
        Window other = then.window();
        boolean onlySlide = own != null && other != null && other.slide() == 0 && other.size() == own.size();
        return then.timing() + (onlySlide ? " and another slide" : "");
    }

    private String consequence(long over) {
        BoltShape now = bolt.shape();
        Instant counted = Instant.ofEpochMilli(left.counted());
        if (now.window() != null) {
            return ("Its results for windows that start before %s are partial, since tuples that the other windows counted"
                            + " are not in them.%s Windows that end after %s are whole.")
                    .formatted(
                            counted,
                            then.kind() == Kind.PANE
                                    ? " Open panes of the other windows are still sent, with their own start and end, and"
                                            + " lack later tuples."
                                    : "",
                            Instant.ofEpochMilli(over));
        }
        if (now.gap() != null) {
            String why = then.gap() == null
                    ? "lack the tuples from before the change"
                    : "are split or joined as the other gap had it";
            return "Its sessions that start before %s may be wrong, since they %s."
                    .formatted(Instant.ofEpochMilli(over), why);
        }
        return ("Its results for tuples from before %s may be wrong: pairs may be missing, and a tuple may get its call"
                        + " with null although it has a partner, or at another time.")
                .formatted(Instant.ofEpochMilli(over));
    }

    private void compareSides(Join now, Join before, List<Notice> notices) {
        Instant counted = Instant.ofEpochMilli(left.counted());
        List<String> inputs = each(now, Side::input);
        List<String> earlier = each(before, Side::input);
        if (inputs.get(0).equals(earlier.get(1)) || inputs.get(1).equals(earlier.get(0))) {
            notices.add(notice(
                    "sides " + inputs + earlier,
                    ("'%s' joins %s, and has joined %s. It keeps tuples by the place of their input, so those from before"
                                    + " the change pass for the other input's, and results up to %s may be wrong. Put the inputs back"
                                    + " in their order, or reset the bolt.")
                            .formatted(bolt.name(), inputs, earlier, counted)));
        } else if (!each(now, Side::type).equals(each(before, Side::type))) {
            notices.add(notice(
                    "types " + each(now, Side::type) + each(before, Side::type),
                    ("'%s' joins the types %s, and has joined %s. It reads the tuples that it has kept as the new types."
                                    + " Unless those have the same fields, results up to %s are wrong or dead-lettered.")
                            .formatted(bolt.name(), each(now, Side::type), each(before, Side::type), counted)));
        } else if (IntStream.range(0, 2)
                .anyMatch(i ->
                        now.sides().get(i).outer() && !before.sides().get(i).outer())) {
            notices.add(notice(
                    "outer " + each(now, Side::outer) + each(before, Side::outer),
                    ("'%s' has gained a @Nullable parameter. It did not note which of its tuples had found a partner, so"
                                    + " up to %s one that had may get a call with null too.")
                            .formatted(bolt.name(), counted)));
        }
        if (IntStream.range(0, 2)
                        .anyMatch(i -> !now.sides().get(i).unique()
                                && before.sides().get(i).unique())
                && inputs.equals(earlier)) {
            notices.add(notice(
                    "unique " + each(now, Side::unique) + each(before, Side::unique),
                    ("An input of '%s' is no longer unique. The join did not keep the tuples that had met their partner, so"
                                    + " up to %s a second partner does not find them.")
                            .formatted(bolt.name(), counted)));
        }
    }

    private static <T> List<T> each(Join join, Function<Side, T> trait) {
        return join.sides().stream().map(trait).toList();
    }

    private Notice notice(String facts, String meaning) {
        return Notice.of(bolt.component().storedName(), facts, meaning);
    }
}
