package dev.kedge.internal.codec.wire;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.kedge.Values;
import dev.kedge.internal.codec.SpringMessages;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.CollectionFactory;
import org.springframework.kafka.support.KafkaNull;
import org.springframework.messaging.Message;

/**
 * Collections, maps, object arrays, {@code Optional}, {@code Values} and Spring's messages on the wire: a count, then the content in its
 * order. The reader's declaration, never the wire, chooses the class. Nothing is allocated by a count that was read.
 */
final class WireContainers {

    private static final int LIST = 4;
    private static final int SET = 5;
    private static final int MAP = 6;
    private static final int ARRAY = 7;
    private static final int OPTIONAL = 8;
    private static final int VALUES = 9;
    private static final int MESSAGE = 11;

    private final WireValues values;

    WireContainers(WireValues values) {
        this.values = values;
    }

    /** False, with nothing written, if the value is not a container. */
    boolean write(Output out, Object value, Slot slot) {
        if (value instanceof Collection<?> elements) {
            refuseComparator(value, slot);
            writeAll(out, value instanceof Set ? SET : LIST, elements, slot.element());
        } else if (value instanceof Map<?, ?> map) {
            refuseComparator(value, slot);
            out.writeByte(MAP);
            out.writeVarInt(map.size(), true);
            map.forEach((key, element) -> {
                values.write(out, key, slot.key());
                values.write(out, element, slot.element());
            });
        } else if (value instanceof Object[] array) {
            writeAll(out, ARRAY, Arrays.asList(array), slot.element());
        } else if (value instanceof Optional<?> optional) {
            out.writeByte(OPTIONAL);
            values.write(out, optional.orElse(null), slot.element());
        } else if (value instanceof Values row) {
            writeAll(
                    out,
                    VALUES,
                    IntStream.range(0, row.size()).mapToObj(row::get).toList(),
                    Slot.ANY);
        } else if (value instanceof Message<?> message && SpringMessages.isPlain(value.getClass())) {
            out.writeByte(MESSAGE);
            values.write(out, message.getHeaders(), Slot.ANY);
            // A message of any type may be a tombstone.
            values.write(out, message.getPayload() instanceof KafkaNull ? null : message.getPayload(), slot.element());
        } else {
            return false;
        }
        return true;
    }

    /** Where the declared type does not sort, the elements keep their order and the comparator is not missed. */
    private static void refuseComparator(Object value, Slot slot) {
        boolean compares = (value instanceof SortedSet<?> set && set.comparator() != null)
                || (value instanceof SortedMap<?, ?> map && map.comparator() != null);
        boolean declaredSorted =
                SortedSet.class.isAssignableFrom(slot.type) || SortedMap.class.isAssignableFrom(slot.type);
        if ((compares && declaredSorted) || value instanceof PriorityQueue) {
            throw new KryoException(
                    "the order that a comparator gives a " + value.getClass().getSimpleName() + " cannot cross");
        }
    }

    private void writeAll(Output out, int tag, Collection<?> elements, Slot slot) {
        out.writeByte(tag);
        out.writeVarInt(elements.size(), true);
        for (Object element : elements) {
            values.write(out, element, slot);
        }
    }

    Object read(Input in, int tag, Slot slot) {
        return switch (tag) {
            case LIST, SET -> readAll(in, newCollection(slot, tag == SET), slot.element());
            case MAP -> readMap(in, slot);
            case ARRAY -> {
                Class<?> component = slot.element().type;
                List<@Nullable Object> elements = readAll(in, new ArrayList<@Nullable Object>(), slot.element());
                yield elements.toArray((Object[]) Array.newInstance(component, elements.size()));
            }
            case OPTIONAL -> Optional.ofNullable(values.read(in, slot.element()));
            case VALUES -> Values.of(readAll(in, new ArrayList<>(), Slot.ANY).toArray());
            case MESSAGE -> readMessage(in, slot);
            default -> throw new KryoException("the tag " + tag + " is not known");
        };
    }

    private Message<?> readMessage(Input in, Slot slot) {
        if (!(values.read(in, Slot.ANY) instanceof Map<?, ?> headers)) {
            throw new KryoException("a message has no headers");
        }
        return SpringMessages.of(
                Objects.requireNonNullElse(values.read(in, slot.element()), KafkaNull.INSTANCE), headers);
    }

    private <C extends Collection<@Nullable Object>> C readAll(Input in, C elements, Slot slot) {
        for (int left = WireValues.readLength(in); left > 0; left--) {
            elements.add(values.read(in, slot));
        }
        return elements;
    }

    private Map<@Nullable Object, @Nullable Object> readMap(Input in, Slot slot) {
        Map<@Nullable Object, @Nullable Object> map = newMap(slot);
        for (int left = WireValues.readLength(in); left > 0; left--) {
            map.put(values.read(in, slot.key()), values.read(in, slot.element()));
        }
        return map;
    }

    @SuppressWarnings("NullAway") // Spring's factory cannot declare that elements may be null.
    static Collection<@Nullable Object> newCollection(Slot slot, boolean set) {
        if (set && slot.type.isAssignableFrom(LinkedHashSet.class)) {
            return new LinkedHashSet<>();
        }
        if (slot.type.isAssignableFrom(ArrayList.class)) {
            return new ArrayList<>();
        }
        if (slot.type.isAssignableFrom(LinkedList.class)) {
            return CollectionFactory.createCollection(LinkedList.class, 0);
        }
        if (!Collection.class.isAssignableFrom(slot.type)) {
            throw WireValues.mismatch("a collection", slot);
        }
        return CollectionFactory.createCollection(slot.type, slot.element().type, 0);
    }

    @SuppressWarnings("NullAway") // Spring's factory cannot declare that keys and values may be null.
    static Map<@Nullable Object, @Nullable Object> newMap(Slot slot) {
        if (slot.type.isAssignableFrom(LinkedHashMap.class)) {
            return new LinkedHashMap<>();
        }
        if (!Map.class.isAssignableFrom(slot.type)) {
            throw WireValues.mismatch("a map", slot);
        }
        return CollectionFactory.createMap(slot.type, slot.key().type, 0);
    }
}
