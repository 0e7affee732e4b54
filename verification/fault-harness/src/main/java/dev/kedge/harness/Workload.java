package dev.kedge.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

    public static Workload of(List<Event> events) {
        return new Workload(events, fold(events));
    }

    public static Workload generated(long seed, int count) {
        return of(generate(seed).limit(count).toList());
    }

    /** Made-up events of the same shape, without end: a hot merchant, a few refunds, a few amounts of zero. */
    static Stream<Event> generate(long seed) {
        Random random = new Random(seed);
        AtomicInteger ids = new AtomicInteger();
        return Stream.iterate(Instant.parse("2020-01-01T00:00:00Z"), time -> time.plusMillis(random.nextInt(2000)))
                .map(time -> new Event(
                        random.nextInt(50) == 0 ? Event.REFUNDS : Event.ORDERS,
                        "id-" + ids.getAndIncrement(),
                        "merchant-" + (random.nextInt(20) == 0 ? random.nextInt(20) : 0),
                        random.nextInt(150) == 0 ? 0 : 1 + random.nextInt(10_000),
                        time));
    }

    public static Workload retailOrGenerated() {
        if (hasRetail()) {
            return retail();
        }
        LoggerFactory.getLogger(Workload.class).warn("No retail data in {}: using generated orders", RETAIL);
        return generated(Traffic.SEED, GENERATED_EVENTS);
    }

    /** Each merchant's last window. */
    Collection<Window> newestWindows() {
        return windows.stream()
                .collect(Collectors.toMap(
                        Window::merchantId,
                        window -> window,
                        BinaryOperator.maxBy(Comparator.comparing(Window::start))))
                .values();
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
