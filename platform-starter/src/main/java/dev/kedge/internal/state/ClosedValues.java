package dev.kedge.internal.state;

import java.lang.reflect.Type;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the values of one bolt's closed panes or expired values. Thread-safe. */
public final class ClosedValues {

    private final ValueJson values;
    private final @Nullable JoinedValues joined;

    public ClosedValues(Storage storage, String bolt, @Nullable TimeRules rules, Type valueType) {
        this.values = storage.values(bolt, valueType).asState();
        this.joined = rules instanceof IntervalJoin join ? new JoinedValues(storage, bolt, join) : null;
    }

    /** A value, or {@link Parts}, which are read when they are asked for. */
    public Object read(String stored, Supplier<String> key) {
        if (joined == null && !Parts.isParts(stored)) {
            return values.read(stored, key);
        }
        return joined == null
                ? new Parts(
                        () -> stored,
                        () -> Parts.read(stored).stream()
                                .<@Nullable Object>map(part -> values.read(part, key))
                                .toList())
                : joined.readPane(stored, key);
    }
}
