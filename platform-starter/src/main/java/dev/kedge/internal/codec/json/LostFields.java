package dev.kedge.internal.codec.json;

import dev.kedge.internal.spi.Warnings;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The fields that hold data in one owner's stored values and that their classes no longer have, each as {@code
 * <class>.<name>}, with {@code avro:} or {@code protobuf:} before it if it is a schema's. Thread-safe.
 */
public final class LostFields {

    private static final int MOST = 10;

    private final String subject;
    private final Warnings warnings;
    private final Set<String> lost = ConcurrentHashMap.newKeySet();

    /** Fields that a class does not read but does write, such as a computed one. */
    private final Set<String> harmless = ConcurrentHashMap.newKeySet();

    LostFields(String subject, Warnings warnings) {
        this.subject = subject;
        this.warnings = warnings;
    }

    /** Whether two names differ only as naming strategies make them. */
    public static boolean isSameName(String one, String other) {
        return letters(one).equals(letters(other));
    }

    private static String letters(String name) {
        return name.replaceAll("[-_.]", "").toLowerCase(Locale.ROOT);
    }

    /** Warns of it, once. */
    public void add(String field) {
        if (lost.size() < MOST && lost.add(field)) {
            warnings.add(warningOf(field));
        }
    }

    private String warningOf(String field) {
        int dot = field.indexOf('.');
        int colon = field.indexOf(':');
        String format = colon >= 0 && colon < dot ? field.substring(0, colon) : "";
        String text = switch (format) {
            case "avro" ->
                "%1$s has data in '%2$s', which the Avro type %3$s no longer has. It is read without that data, which is then"
                        + " lost. If a field was renamed, give the new one \"aliases\": [\"%2$s\"]. To do without the data, give"
                        + " the type \"kedge.ignore\": [\"%2$s\"].";
            case "protobuf" ->
                "%1$s has data in field %2$s, which the Protobuf message %3$s no longer has. That data is lost unless the"
                        + " next value is built from this one. If the field got another number, change it back. To do without"
                        + " the data, give the message 'reserved %2$s;'.";
            default ->
                "%1$s has data in the field '%2$s', which %3$s no longer has. It is read without that data, which is then"
                        + " lost. If the field was renamed, give the new one @JsonAlias(\"%2$s\"). To do without the data, give"
                        + " the class @JsonIgnoreProperties(\"%2$s\").";
        };
        return text.formatted(
                subject, field.substring(dot + 1), field.substring(format.isEmpty() ? 0 : colon + 1, dot));
    }

    /** For when the values that held the data have been deleted. */
    public void forget() {
        lost.forEach(field -> warnings.withdraw(warningOf(field)));
        lost.clear();
    }

    public Set<String> all() {
        return Set.copyOf(lost);
    }

    void addHarmless(String field) {
        harmless.add(field);
    }

    /** Whether there is nothing more to learn of it. The names may be data, so only so many are judged. */
    boolean isJudged(String field) {
        return lost.contains(field) || harmless.contains(field) || lost.size() >= MOST || harmless.size() >= 100 * MOST;
    }
}
