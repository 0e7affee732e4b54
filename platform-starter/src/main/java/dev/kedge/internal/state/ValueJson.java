package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.internal.codec.UndecodableException;
import dev.kedge.internal.codec.json.JsonCodec;
import dev.kedge.internal.codec.json.LostFields;
import dev.kedge.internal.codec.json.StoredJson;
import java.lang.reflect.Type;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stored values of one type and owner. Thread-safe. */
public final class ValueJson {

    static final int LONGEST = StoredJson.LONGEST;

    private static final Logger LOG = LoggerFactory.getLogger(ValueJson.class);

    private final String owner;
    private final String subject;
    private final StoredJson<Object> json;
    private final LostFields lostFields;
    private final boolean isState;
    private final Set<Class<?>> readBack = ConcurrentHashMap.newKeySet();

    /** Set once a value of an immutable type has come back from its JSON equal. */
    private volatile @Nullable Class<?> shared;

    /** @param owner the name of the bolt, or the name that objects are parked under */
    ValueJson(JsonCodec codec, String owner, Type type) {
        this(owner, codec.stored(type), codec.lostFields("The stored State of '" + owner + "'"), false);
    }

    private ValueJson(String owner, StoredJson<Object> json, LostFields lostFields, boolean isState) {
        this.owner = owner;
        this.json = json;
        this.lostFields = lostFields;
        this.isState = isState;
        this.subject = "A value of '" + owner + "'";
    }

    /** For the bolt's own calls, which lose what their type does not read. Another reader may ask for just a part. */
    public ValueJson asState() {
        return new ValueJson(owner, json, lostFields, true);
    }

    public LostFields lostFields() {
        return lostFields;
    }

    /** {@code <class>.<name>} for each name that the type's classes read or ignore. */
    public SortedSet<String> fields() {
        return json.fields();
    }

    /** Logs what the declared type shows. Health hears of it only once a value really changes. */
    public void logUntypedParts() {
        if (!json.untypedParts().isEmpty()) {
            LOG.warn(
                    "The State of '{}' does not declare the type of {}, so a number, date or object there comes back as"
                            + " plain JSON: a small Long as an Integer, a BigDecimal as a Double, a record as a Map",
                    owner,
                    json.untypedParts());
        }
    }

    /** The first value of each class is read back, so that a class that cannot be is refused before it is stored. */
    String write(Object value) {
        String text = bounded(owner, json.write(value));
        if (!readBack.contains(value.getClass())) {
            try {
                json.verify(value, text);
            } catch (UndecodableException e) {
                throw new NonRetryableException(
                        "'%s' cannot store a %s, because it could not be read back from JSON: %s"
                                .formatted(owner, value.getClass().getName(), e.getMessage()),
                        e);
            }
            if (json.isImmutable() && json.read(text).equals(value)) {
                shared = value.getClass();
            }
            readBack.add(value.getClass());
        }
        json.warnIfChanged(subject, value, text);
        return text;
    }

    /** Whether calls may be given this very object, in place of a copy from its JSON. */
    boolean mayShare(Object value) {
        return value.getClass() == shared;
    }

    static String bounded(String owner, String text) {
        if (text.length() > LONGEST) {
            throw new NonRetryableException("'%s' cannot store a value whose JSON has %d bytes; the limit is %d"
                    .formatted(owner, text.length(), LONGEST));
        }
        return text;
    }

    /**
     * A fresh copy of a stored value.
     *
     * @param key gives the stored form of the value's key, for a message
     */
    public Object read(String value, Supplier<String> key) {
        try {
            return isState ? json.read(value, lostFields) : json.read(value);
        } catch (UndecodableException e) {
            throw new NonRetryableException(
                    "The stored value of '%s' for the key %s cannot be read, and was left as it is: %s"
                            .formatted(owner, KeyJson.quote(key.get()), e.getMessage()),
                    e);
        }
    }
}
