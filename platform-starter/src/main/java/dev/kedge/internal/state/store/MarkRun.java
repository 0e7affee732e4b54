package dev.kedge.internal.state.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Marks that were written together, of one block of a log and with one retention, in their stored form. The manual's
 * page on stored formats has the layout of the bytes.
 *
 * @param emits null if none of the marks has any, or if they were not read
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the bytes, and runs are never compared.
record MarkRun(long retention, byte[] marks, byte @Nullable [] emits) {

    private static final int BUFFER = 1024;
    private static final Comparator<Mark> IN_ORDER = Comparator.comparing(MarkRun::positionOf);

    /** A run to be written, with its first and last mark. */
    record Bounded(MarkId.Position first, MarkId.Position last, MarkRun run) {}

    /**
     * The runs of those of the marks that are positions.
     *
     * @throws Refused if a mark is there twice
     */
    static List<Bounded> of(Collection<Mark> marks) {
        List<Mark> sorted = new ArrayList<>(marks.size());
        for (Mark mark : marks) {
            if (mark.id() instanceof MarkId.Position) {
                sorted.add(mark);
            }
        }
        sorted.sort(IN_ORDER);
        List<List<Mark>> groups = new ArrayList<>();
        int block = 0;
        MarkId.Position previous = null;
        for (Mark mark : sorted) {
            MarkId.Position position = positionOf(mark);
            if (position.equals(previous)) {
                throw new Refused();
            }
            if (previous != null && !Span.shareBlock(previous, position)) {
                block = groups.size();
            }
            int group = block;
            while (group < groups.size() && groups.get(group).get(0).retention() != mark.retention()) {
                group++;
            }
            if (group == groups.size()) {
                groups.add(new ArrayList<>());
            }
            groups.get(group).add(mark);
            previous = position;
        }
        return groups.stream().map(MarkRun::pack).toList();
    }

    private static MarkId.Position positionOf(Mark mark) {
        return (MarkId.Position) mark.id();
    }

    private static Bounded pack(List<Mark> marks) {
        Output out = new Output(3 * marks.size() + 64, -1);
        Map<String, Integer> routes = new HashMap<>();
        long offset = 0;
        long timestamp = 0;
        boolean emitted = false;
        for (Mark mark : marks) {
            MarkId.Position position = positionOf(mark);
            out.writeVarLong(position.offset() - offset, true);
            out.writeVarLong(position.timestamp() - timestamp, false);
            offset = position.offset();
            timestamp = position.timestamp();
            Integer known = routes.get(position.route());
            out.writeVarInt(known == null ? routes.size() : known, true);
            if (known == null) {
                routes.put(position.route(), routes.size());
                writeText(out, position.route());
            }
            emitted |= mark.emits() != null;
        }
        return new Bounded(
                positionOf(marks.get(0)),
                positionOf(marks.get(marks.size() - 1)),
                new MarkRun(marks.get(0).retention(), out.toBytes(), emitted ? packEmits(marks) : null));
    }

    private static byte[] packEmits(List<Mark> marks) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try (Output out = new Output(new DeflaterOutputStream(bytes, deflater, BUFFER))) {
            marks.forEach(mark -> writeText(out, mark.emits() == null ? "" : mark.emits()));
        } finally {
            deflater.end();
        }
        return bytes.toByteArray();
    }

    /** Gives the action each of its marks that is in the span. The run must be of the span's log. */
    void find(Span span, long writtenAt, Consumer<Mark> action) {
        List<MarkId.Position> wanted = span.positions();
        List<String> routes = new ArrayList<>();
        try (Input in = new Input(marks);
                Input texts = emits == null
                        ? null
                        : new Input(new InflaterInputStream(new ByteArrayInputStream(emits)), BUFFER)) {
            long offset = 0;
            long timestamp = 0;
            int next = 0;
            MarkId.Position whole = null;
            while ((next < wanted.size() || whole != null) && !in.end()) {
                offset += in.readVarLong(true);
                timestamp += in.readVarLong(false);
                int route = in.readVarInt(true);
                if (route == routes.size()) {
                    routes.add(readText(in));
                }
                String emitted = texts == null ? "" : readText(texts);
                MarkId.Position stored = new MarkId.Position(span.log(), offset, timestamp, routes.get(route));
                while (next < wanted.size() && wanted.get(next).compareTo(stored) < 0) {
                    MarkId.Position passed = wanted.get(next++);
                    whole = passed.isAnyRoute() ? passed : whole;
                }
                whole = whole != null && whole.isOfRecord(stored) ? whole : null;
                if (whole != null || (next < wanted.size() && wanted.get(next).equals(stored))) {
                    action.accept(new Mark(stored, 0, emitted.isEmpty() ? null : emitted, retention, writtenAt));
                }
            }
        }
    }

    private static void writeText(Output out, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        out.writeVarInt(bytes.length, true);
        out.writeBytes(bytes);
    }

    private static String readText(Input in) {
        return new String(in.readBytes(in.readVarInt(true)), UTF_8);
    }
}
