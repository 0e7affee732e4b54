package dev.kedge.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Events in time order, and the windows that they must give. */
public record Workload(List<Event> events, Set<Window> windows) {
    private static final Path RETAIL = Path.of(System.getProperty("retail.dir", "retail"));
    private static final int GENERATED_EVENTS = 40_000;

    public static boolean hasRetail() {
        return Files.isDirectory(RETAIL);
    }

    /** Real orders, with windows that were computed by a program that shares nothing with this project. */
    public static Workload retail() {
        try (InputStream events = new GZIPInputStream(Files.newInputStream(RETAIL.resolve("events.jsonl.gz")))) {
            return new Workload(
                    new String(events.readAllBytes(), UTF_8)
                            .lines()
                            .map(Workload::event)
                            .toList(),
                    Files.readAllLines(RETAIL.resolve("expected-gmv.csv")).stream()
                            .skip(1)
                            .map(Workload::window)
                            .collect(Collectors.toSet()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Made-up events of the same shape: a hot merchant, a few refunds, a few amounts of zero. */
    public static Workload generated(long seed) {
        Random random = new Random(seed);
        List<Event> events = new ArrayList<>();
        Instant time = Instant.parse("2020-01-01T00:00:00Z");
        for (int i = 0; i < GENERATED_EVENTS; i++) {
            time = time.plusMillis(random.nextInt(2000));
            events.add(new Event(
                    random.nextInt(50) == 0 ? Event.REFUNDS : Event.ORDERS,
                    "id-" + i,
                    "merchant-" + (random.nextInt(20) == 0 ? random.nextInt(20) : 0),
                    random.nextInt(150) == 0 ? 0 : 1 + random.nextInt(10_000),
                    time));
        }
        return new Workload(events, fold(events));
    }

    public static Workload retailOrGenerated() {
        if (hasRetail()) {
            return retail();
        }
        LoggerFactory.getLogger(Workload.class).warn("No retail data in {}: using generated orders", RETAIL);
        return generated(Traffic.SEED);
    }

    static Set<Window> fold(List<Event> events) {
        record Key(Instant start, String merchantId) {}
        Map<Key, Window> windows = new HashMap<>();
        for (Event event : events.stream().filter(Event::isValid).toList()) {
            Key key = new Key(event.time().truncatedTo(ChronoUnit.MINUTES), event.merchantId());
            Window sum = windows.getOrDefault(key, new Window(key.start(), key.merchantId(), 0, 0, 0));
            windows.put(
                    key,
                    new Window(
                            key.start(),
                            key.merchantId(),
                            sum.gmv() + (event.isRefund() ? -event.amount() : event.amount()),
                            sum.orders() + (event.isRefund() ? 0 : 1),
                            sum.refunds() + (event.isRefund() ? 1 : 0)));
        }
        return Set.copyOf(windows.values());
    }

    private static Event event(String line) {
        JsonNode record = JsonMapper.shared().readTree(line);
        return Outputs.event(record.required("topic").stringValue(), record.required("value"));
    }

    private static Window window(String line) {
        String[] cells = line.split(",", -1);
        return new Window(
                Instant.parse(cells[0]),
                cells[1],
                Long.parseLong(cells[2]),
                Long.parseLong(cells[3]),
                Long.parseLong(cells[4]));
    }
}
