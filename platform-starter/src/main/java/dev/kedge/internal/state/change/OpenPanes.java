package dev.kedge.internal.state.change;

import dev.kedge.internal.state.store.Namespace;
import dev.kedge.internal.state.store.StateRow;
import dev.kedge.internal.state.store.Store;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The windows in which a bolt has panes. It looks at a few panes for each end, however many keys there are. */
record OpenPanes(Set<Bounds> windows) {

    private static final int PAGE = 50;
    private static final int MOST_PAGES = 2_500;

    record Bounds(long start, long end) {}

    static OpenPanes read(Store store, Namespace panes) {
        Set<Bounds> windows = new HashSet<>();
        StateRow after = null;
        for (int pages = 0; pages < MOST_PAGES; pages++) {
            List<StateRow> page = store.rows(panes, after, PAGE);
            page.forEach(row -> windows.add(new Bounds(row.start(), row.due())));
            if (page.size() < PAGE) {
                break;
            }
            StateRow last = page.get(PAGE - 1);
            after = page.get(0).due() < last.due()
                    ? last
                    : new StateRow(last.id(), 0, last.key(), null, 0, last.due() + 1);
        }
        return new OpenPanes(windows);
    }

    /** {@link Long#MIN_VALUE} if none is of that shape. */
    long lastEnd(BoltShape.Window shape) {
        return windows.stream()
                .filter(window -> shape.has(window.start(), window.end()))
                .mapToLong(Bounds::end)
                .reduce(Long.MIN_VALUE, Math::max);
    }

    /** The sizes of the windows that are of none of the shapes. */
    List<Long> sizesApartFrom(List<BoltShape.Window> shapes) {
        return windows.stream()
                .filter(window -> shapes.stream().noneMatch(shape -> shape.has(window.start(), window.end())))
                .map(window -> window.end() - window.start())
                .distinct()
                .sorted()
                .toList();
    }
}
