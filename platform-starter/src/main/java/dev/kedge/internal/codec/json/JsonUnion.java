package dev.kedge.internal.codec.json;

import java.io.StringWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/** Merges two spellings of one value into a text that has the members of both. Numbers keep their digits and signs. */
final class JsonUnion {

    private record Members(Map<String, Object> byName) {}

    private record Elements(List<Object> inOrder) {}

    private record Literal(String text) {}

    private JsonUnion() {}

    /** Where they disagree, the first wins. */
    static String of(String first, String second, JsonMapper mapper) {
        StringWriter text = new StringWriter();
        try (JsonParser one = mapper.createParser(first);
                JsonParser other = mapper.createParser(second);
                JsonGenerator out = mapper.createGenerator(text)) {
            write(merge(read(one, one.nextToken()), read(other, other.nextToken())), out);
        }
        return text.toString();
    }

    private static Object read(JsonParser in, JsonToken token) {
        if (token == JsonToken.START_OBJECT) {
            Map<String, Object> members = new LinkedHashMap<>();
            for (String name = in.nextName(); name != null; name = in.nextName()) {
                members.put(name, read(in, in.nextToken()));
            }
            return new Members(members);
        }
        if (token == JsonToken.START_ARRAY) {
            List<Object> elements = new ArrayList<>();
            for (JsonToken next = in.nextToken(); next != JsonToken.END_ARRAY; next = in.nextToken()) {
                elements.add(read(in, next));
            }
            return new Elements(elements);
        }
        return token == JsonToken.VALUE_STRING ? in.getString() : new Literal(in.getString());
    }

    private static Object merge(Object first, Object second) {
        if (first instanceof Members one && second instanceof Members other) {
            other.byName().forEach((name, value) -> one.byName().merge(name, value, JsonUnion::merge));
        } else if (first instanceof Elements one
                && second instanceof Elements other
                && one.inOrder().size() == other.inOrder().size()) {
            for (int i = 0; i < one.inOrder().size(); i++) {
                merge(one.inOrder().get(i), other.inOrder().get(i));
            }
        }
        return first;
    }

    private static void write(Object node, JsonGenerator out) {
        if (node instanceof Members members) {
            out.writeStartObject();
            members.byName().forEach((name, value) -> write(value, out.writeName(name)));
            out.writeEndObject();
        } else if (node instanceof Elements elements) {
            out.writeStartArray();
            elements.inOrder().forEach(element -> write(element, out));
            out.writeEndArray();
        } else if (node instanceof Literal literal) {
            out.writeRawValue(literal.text());
        } else {
            out.writeString((String) node);
        }
    }
}
