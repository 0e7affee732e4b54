package dev.kedge.internal.simulation;

import static dev.kedge.internal.simulation.Guarantee.check;
import static dev.kedge.internal.simulation.ResultsAreThoseOfAFold.require;

import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.spi.OutboundRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * G15: the topic of a sink with an outbox has each tuple once, and each key in the order in which the sink was given it.
 * A tuple that was replayed after a refusal has no place in that order.
 */
final class PublishedOnce implements Guarantee {

    private final World world;
    private final Map<String, TransactionalTopic> topics = new HashMap<>();

    /** For each sender's key, the tuples as the sinks were given them. */
    private final Map<List<Object>, List<Visit>> channels = new LinkedHashMap<>();

    PublishedOnce(World world) {
        this.world = world;
        sinks().forEach(sink -> topics.put(sink.name(), new TransactionalTopic(world)));
    }

    private List<Node> sinks() {
        return world.layout.declaredNodes.stream()
                .filter(node -> node.has(Node.Trait.OUTBOX))
                .toList();
    }

    TransactionalTopic topicOf(Node sink) {
        return topics.get(sink.name());
    }

    /** Says whether there were any. */
    boolean replayRefusedRecords() {
        long replayed = 0;
        for (Node sink : sinks()) {
            replayed += world.database
                    .refusedLetters(sink)
                    .replay(letter -> true, letter -> topicOf(sink).stopRefusing((String) letter.value()));
        }
        return replayed > 0;
    }

    Optional<String> workLeft() {
        return sinks().stream()
                .filter(sink -> world.database.hasUnsent(sink) || topicOf(sink).holdsReadersUp())
                .map(sink -> "the outbox of " + sink.name())
                .findFirst();
    }

    @Override
    public void called(Visit visit) {
        List<Object> channel = visit.node.has(Node.Trait.OUTBOX) ? visit.channel() : null;
        if (channel != null) {
            channels.computeIfAbsent(channel, first -> new ArrayList<>()).add(visit);
        }
    }

    /** @param expected what the fold says has reached the sink */
    void judge(Node sink, Map<String, Fold.Flow> expected) {
        TransactionalTopic topic = topicOf(sink);
        Map<String, Place> places = new HashMap<>();
        Map<String, Integer> counts = new HashMap<>();
        for (OutboundRecord record : topic.committed) {
            String value = TransactionalTopic.valueOf(record);
            Visit writer = world.account.attempt(Integer.parseInt(value)).input();
            Place place = new Place(places.size(), writer, topic.refused.contains(value));
            check(places.put(idOf(writer), place) == null, "It was published twice", writer);
            check(expected.containsKey(writer.token().name()), "It was published, and came from nowhere", writer);
            counts.merge(writer.token().name(), 1, Integer::sum);
        }
        for (Fold.Flow flow : expected.values()) {
            int count = counts.getOrDefault(flow.name(), 0);
            require(count >= flow.least(), "It was never published", flow.name(), sink);
            require(count <= flow.most(), "It was published under several ids", flow.name(), sink);
        }
        channels.values().stream()
                .filter(visits -> visits.get(0).isAt(sink))
                .forEach(visits -> checkOrder(visits, places));
    }

    /** Where a tuple is in its topic, and which of its visits put it there. */
    private record Place(int offset, Visit writer, boolean refused) {}

    /** A visit that writes its tuple puts it behind those of all before it that were acked, whoever wrote them. */
    private static void checkOrder(List<Visit> visits, Map<String, Place> places) {
        int latest = -1;
        for (Visit visit : visits) {
            Place place = places.get(idOf(visit));
            check(place != null || !visit.succeeded, "It was acked, and never published", visit);
            if (place != null && !place.refused()) {
                check(!place.writer().equals(visit) || place.offset() > latest, "It was published out of order", visit);
                latest = visit.succeeded ? Math.max(latest, place.offset()) : latest;
            }
        }
    }

    private static String idOf(Visit visit) {
        return TupleIds.logical(visit.tuple.path());
    }
}
