package dev.kedge.benchmark.runner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/**
 * The table that an engine's results for one query add up to. A keyed result replaces the one before it, unless that has
 * a greater {@code version}.
 */
final class Answer {

    private static final JsonMapper JSON = new JsonMapper();
    private static final int EXAMPLES = 3;

    private final Table right;
    private final boolean mayRepeat;
    private final Map<String, Integer> columnOfField = new HashMap<>();
    private final Map<String, Row> rows = new HashMap<>();
    private @Nullable String contradiction;

    /** @param version 0 if it has none */
    private record Result(List<String> cells, long version) {}

    private record Row(String text, long version, int copies) {}

    /** @param mayRepeat whether a row may come more often than it should, as it may after a kill */
    Answer(Table right, boolean mayRepeat) {
        this.right = right;
        this.mayRepeat = mayRepeat;
    }

    /** Takes a JSON object with a field for each column. */
    void add(byte[] json) {
        Result result = parse(json);
        String text = right.row(result.cells);
        if (!right.isKeyed()) {
            rows.merge(text, new Row(text, 0, 1), (before, unused) -> new Row(text, 0, before.copies + 1));
            return;
        }
        rows.merge(right.key(result.cells), new Row(text, result.version, 1), (before, now) -> {
            if (now.version > 0 && now.version == before.version && !now.text.equals(before.text)) {
                contradiction = "Version %d is both %s and %s".formatted(now.version, before.text, now.text);
            }
            return now.version >= before.version ? now : before;
        });
    }

    /** Takes a JSON object with the key's columns. */
    void remove(byte[] json) {
        rows.remove(right.key(parse(json).cells));
    }

    /** Empty if the answer is right. */
    Optional<String> fault() {
        if (contradiction != null) {
            return Optional.of(contradiction);
        }
        List<String> faults = new ArrayList<>();
        right.rowsByKey().forEach((key, allowed) -> {
            Row row = rows.get(key);
            if (row == null) {
                faults.add("missing: " + allowed.get(0));
            } else if (!allowed.contains(row.text)) {
                faults.add(row.text + " should be " + allowed.get(0));
            } else if (!right.isKeyed() && (mayRepeat ? row.copies < allowed.size() : row.copies != allowed.size())) {
                faults.add(row.copies + " times, not " + allowed.size() + ": " + row.text);
            }
        });
        rows.forEach((key, row) -> {
            if (!right.rowsByKey().containsKey(key)) {
                faults.add("should not be there: " + row.text);
            }
        });
        return faults.isEmpty()
                ? Optional.empty()
                : Optional.of("%,d faults against %,d right rows of %s, such as%n  %s"
                        .formatted(
                                faults.size(),
                                right.rowsByKey().size(),
                                String.join("|", right.columns()),
                                String.join("\n  ", faults.subList(0, Math.min(EXAMPLES, faults.size())))));
    }

    private Result parse(byte[] json) {
        String[] cells = new String[right.columns().size()];
        Arrays.fill(cells, "(none)");
        long version = 0;
        try (JsonParser parser = JSON.createParser(json)) {
            parser.nextToken();
            for (String field = parser.nextName(); field != null; field = parser.nextName()) {
                JsonToken value = parser.nextToken();
                int column = columnOfField.computeIfAbsent(field, right::indexOf);
                if (column >= 0) {
                    cells[column] = value == JsonToken.VALUE_NUMBER_FLOAT
                            ? parser.getDecimalValue().stripTrailingZeros().toPlainString()
                            : parser.getString();
                } else if (field.equals("version")) {
                    version = parser.getLongValue();
                }
                parser.skipChildren();
            }
        }
        return new Result(Arrays.asList(cells), version);
    }
}
