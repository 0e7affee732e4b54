package dev.kedge.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.harness.Outputs.Letter;
import dev.kedge.testbed.BootProcess;
import dev.kedge.testbed.Topics;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** The guarantees, checked from outside against what a shop has published. Each check waits for the shop to finish. */
public final class Audit {
    private final Shop shop;
    private final Workload workload;
    private final Topics topics;
    private final Outputs outputs;

    public Audit(Shop shop, Workload workload) {
        this.shop = shop;
        this.workload = workload;
        this.topics = shop.topics();
        this.outputs = new Outputs(topics);
    }

    /**
     * G2: lag reaches 0, and by then each valid event is a payment and each other a dead letter with its original bytes,
     * at least once.
     */
    public Audit nothingIsLost() {
        return nothingIsLost(List.of());
    }

    /** As {@link #nothingIsLost()}, where some valid events were dead letters first, and have been replayed. */
    public Audit nothingIsLost(List<Event> replayed) {
        shop.await("lag to reach 0", () -> shop.lag() == 0);
        assertSameElements("payments", outputs.payments(), validEvents());
        List<Letter> letters = workload.events().stream()
                .filter(event -> !event.isValid() || replayed.contains(event))
                .map(event -> new Letter(event.topic(), event.orderId(), event.json()))
                .toList();
        assertSameElements("dead letters", outputs.deadLetters(), letters);
        shop.note("Nothing is lost");
        return this;
    }

    /** G10 to G12: every window is published, no result ever published is wrong, and no event is late. */
    public Audit windowsAreExact() {
        Set<Window> published = new HashSet<>();
        long[] read = {-1};
        shop.await("all " + workload.windows().size() + " windows to be published", () -> {
            long count = outputs.count("gmv");
            if (count > read[0]) {
                read[0] = count;
                published.addAll(outputs.windows());
            }
            return published.size() >= workload.windows().size()
                    || !workload.windows().containsAll(published);
        });
        assertThat(outputs.count("gmv-late")).as("late events").isZero();
        assertSameElements("windows", outputs.windows(), workload.windows());
        topics.names().stream()
                .filter(topic -> topic.startsWith("shop.") && topic.endsWith("-dlt"))
                .forEach(topic -> assertThat(topics.readValues(topic)).as(topic).isEmpty());
        shop.note("Windows are exact");
        return this;
    }

    /** G10 and G12: the state behind the last hop has each merchant's newest window. */
    public Audit stateIsExact(BootProcess replica) {
        for (Window newest : workload.newestWindows()) {
            String path = "/gmv/latest?merchantId=" + URLEncoder.encode(newest.merchantId(), UTF_8);
            shop.waiting("the newest window of " + newest.merchantId()).untilAsserted(() -> {
                HttpResponse<String> answer = replica.get(path);
                assertThat(answer.statusCode()).isEqualTo(200);
                assertThat(Outputs.window(JsonMapper.shared().readTree(answer.body())))
                        .isEqualTo(newest);
            });
        }
        shop.note("State is exact");
        return this;
    }

    /** G10 and G12 for state with no business key, which needs {@code shop.count-records}: each record counts once. */
    public Audit recordsCountOnce(BootProcess replica) {
        Map<String, Long> counts = Stream.of(Event.ORDERS, Event.REFUNDS)
                .flatMap(topic -> topics.readValues(topic).stream()
                        .map(json -> Outputs.event(topic, JsonMapper.shared().readTree(json))))
                .filter(Event::isValid)
                .collect(Collectors.groupingBy(Event::merchantId, Collectors.counting()));
        assertThat(counts).isNotEmpty();
        counts.forEach((merchant, count) -> shop.waiting("the records of " + merchant + " to be counted")
                .untilAsserted(() -> assertThat(
                                replica.get("/gmv/records?merchantId=" + URLEncoder.encode(merchant, UTF_8))
                                        .body())
                        .isEqualTo(count.toString())));
        shop.note("Each record counts once");
        return this;
    }

    /** The payments and dead letters published beyond one for each event of the workload. */
    public long repeats() {
        long repeats = (long) outputs.payments().size()
                + outputs.deadLetters().size()
                - workload.events().size();
        shop.note(repeats + " records were published again");
        return repeats;
    }

    private List<Event> validEvents() {
        return workload.events().stream().filter(Event::isValid).toList();
    }

    /** AssertJ's own takes quadratic time, and would print all of both. */
    static <T> void assertSameElements(String what, Collection<T> actual, Collection<T> expected) {
        Set<T> missing = new HashSet<>(expected);
        actual.forEach(missing::remove);
        Set<T> wrong = new HashSet<>(actual);
        expected.forEach(wrong::remove);
        if (!missing.isEmpty() || !wrong.isEmpty()) {
            throw new AssertionError("Of the %s, %s are missing and %s are wrong.%nMissing: %s%nWrong: %s"
                    .formatted(what, missing.size(), wrong.size(), some(missing), some(wrong)));
        }
    }

    private static List<String> some(Set<?> elements) {
        return elements.stream().map(String::valueOf).sorted().limit(5).toList();
    }
}
