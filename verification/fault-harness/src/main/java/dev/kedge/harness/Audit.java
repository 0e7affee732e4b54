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
     * G2: lag reaches 0, and by then each invalid event is a dead letter with its original bytes. Each valid one becomes a
     * payment, once the outbox has sent it.
     */
    public Audit nothingIsLost() {
        return nothingIsLost(List.of());
    }

    /** As {@link #nothingIsLost()}, where some valid events were dead letters first, and have been replayed. */
    public Audit nothingIsLost(List<Event> replayed) {
        shop.await("lag to reach 0", () -> shop.lag() == 0);
        shop.waiting("the payments")
                .untilAsserted(() -> assertSameElements("payments", outputs.payments(), validEvents()));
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
        shop.await("all " + workload.windows().size() + " windows to be published", () -> {
            Set<Window> published = new HashSet<>(outputs.windows());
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
        Map<String, Long> counts = outputs.inputs().stream()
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

    /**
     * G15: each valid record is one payment, in the order of its key. Each merchant's windows are there once, oldest first.
     * An event that was sent twice is two records.
     */
    public Audit publishedOnceInOrder() {
        Map<List<String>, List<Event>> sent =
                byKey(outputs.inputs().stream().filter(Event::isValid).toList());
        int records = sent.values().stream().mapToInt(List::size).sum();
        shop.await("a payment for each of " + records + " records", () -> outputs.count("payments") >= records);
        Map<List<String>, List<Event>> paid = byKey(outputs.allPayments());
        assertSameElements("keys of payments", paid.keySet(), sent.keySet());
        sent.forEach((key, events) ->
                assertThat(paid.get(key)).as("the payments of " + key).isEqualTo(events));

        outputs.windows().stream()
                .collect(Collectors.groupingBy(
                        Window::merchantId, Collectors.mapping(Window::start, Collectors.toList())))
                .forEach((merchant, starts) -> assertThat(starts)
                        .as("the windows of " + merchant)
                        .doesNotHaveDuplicates()
                        .isSorted());
        shop.note("Each payment and window is published once, in order");
        return this;
    }

    private static Map<List<String>, List<Event>> byKey(List<Event> events) {
        return events.stream().collect(Collectors.groupingBy(event -> List.of(event.topic(), event.orderId())));
    }

    /** The dead letters beyond one for each invalid record. Each is of a record that was finished, and then read again. */
    public long repeatedLetters() {
        long repeats = outputs.count(Event.ORDERS + "-dlt")
                + outputs.count(Event.REFUNDS + "-dlt")
                - outputs.inputs().stream().filter(event -> !event.isValid()).count();
        shop.note(repeats + " dead letters were written again");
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
