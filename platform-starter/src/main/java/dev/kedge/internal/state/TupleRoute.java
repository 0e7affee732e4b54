package dev.kedge.internal.state;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The steps that a tuple's logical id ends with. The manual's page on stored formats has their form. */
record TupleRoute(List<Step> steps) {
    private static final Pattern STEP = Pattern.compile(
            "((?:#[0-9a-f-]{36})?(?:@\\d{1,9})?)/([\\w.-]+:[\\w.-]+):(\\d{1,9})((?:[>\\x1f]\\d{1,9})?)");

    /**
     * One emit.
     *
     * @param prefix what a stateful bolt has put before it
     * @param name the component and the stream
     * @param copy what tells the copies of one emit apart, or empty
     */
    record Step(String prefix, String name, int index, String copy) {
        String component() {
            return Walk.componentOf(name);
        }

        String text() {
            return prefix + '/' + name + ':' + index + copy;
        }
    }

    static TupleRoute endOf(String id) {
        List<MatchResult> found = STEP.matcher(id).results().toList();
        List<Step> steps = new ArrayList<>();
        int end = id.length();
        for (int i = found.size() - 1; i >= 0 && found.get(i).end() == end; i--) {
            MatchResult step = found.get(i);
            steps.add(0, new Step(step.group(1), step.group(2), Integer.parseInt(step.group(3)), step.group(4)));
            end = step.start();
        }
        return new TupleRoute(List.copyOf(steps));
    }

    TupleRoute last(int count) {
        return new TupleRoute(steps.subList(steps.size() - count, steps.size()));
    }

    Walk walk() {
        return new Walk(steps.stream()
                .map(step -> step.name() + (step.copy().isEmpty() ? "" : ">"))
                .toList());
    }

    String text() {
        return String.join("", steps.stream().map(Step::text).toList());
    }

    /** The route that its tuple would have had on another walk, as the first emit of each step that it lacks. */
    TupleRoute along(Walk other) {
        Iterator<String> copies =
                steps.stream().map(Step::copy).filter(copy -> !copy.isEmpty()).iterator();
        List<Step> moved = new ArrayList<>();
        for (String step : other.steps()) {
            Step own = steps.stream()
                    .filter(each -> each.component().equals(Walk.componentOf(step)))
                    .findFirst()
                    .orElse(new Step("", "", 0, ""));
            String copy = !Walk.copies(step) ? "" : copies.hasNext() ? copies.next() : ">0";
            moved.add(new Step(own.prefix(), Walk.nameOf(step), own.index(), copy));
        }
        return new TupleRoute(moved);
    }

    /** Whether a step that the other walk lacks has emitted more than once. */
    boolean isSplitBeyond(Walk other) {
        List<String> shared = other.components();
        return steps.stream().anyMatch(step -> step.index() > 0 && !shared.contains(step.component()));
    }
}
