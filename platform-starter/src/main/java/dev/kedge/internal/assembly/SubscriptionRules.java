package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.Publication;
import dev.kedge.internal.graph.Problems;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.Subscription;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The wiring errors in what Kafka spouts read. */
final class SubscriptionRules {

    private final Declarations declarations;
    private final Kafka kafka;
    private final Problems problems;
    private final List<Subscription> checked = new ArrayList<>();

    SubscriptionRules(Declarations declarations, Kafka kafka, Problems problems) {
        this.declarations = declarations;
        this.kafka = kafka;
        this.problems = problems;
    }

    void check(Subscription spout, String where) {
        for (String topic : spout.topics()) {
            String deadLetters = Subscription.deadLetterTopicOf(topic);
            if (spout.topics().contains(deadLetters)) {
                problems.add(
                        where,
                        ("it reads '%s', where its own dead letters from '%s' go. Use"
                                        + " TopologyOperations.replayDeadLetters, or another spout.")
                                .formatted(deadLetters, topic));
            }
        }
        for (Subscription other : checked) {
            if (kafka.shareGroup(spout, other)) {
                overlap(spout, other)
                        .ifPresent(topics -> problems.add(
                                where,
                                ("it reads %s in the group '%s', as '%s' does, so each would get only some of the records."
                                                + " Give it a groupId of its own.")
                                        .formatted(topics, spout.groupId(), other.spout())));
            }
        }
        if (spout.pattern() != null) {
            declarations.publications().stream()
                    .filter(publication -> feedsBack(publication, spout))
                    .forEach(publication -> problems.add(
                            where,
                            "its topicPattern matches '%s', where '%s' publishes what comes of its records, so they would go round for ever. Narrow the pattern."
                                    .formatted(
                                            publication.topic(),
                                            publication.edge().source())));
        }
        checked.add(spout);
    }

    private static Optional<String> overlap(Subscription one, Subscription other) {
        if (one.pattern() != null && other.pattern() != null) {
            return Optional.of("by a pattern");
        }
        return Stream.concat(one.topics().stream(), other.topics().stream())
                .filter(topic -> one.reads(topic) && other.reads(topic))
                .findFirst()
                .map(topic -> "'" + topic + "'");
    }

    private boolean feedsBack(Publication publication, Subscription spout) {
        return spout.reads(publication.topic())
                && declarations
                        .topology()
                        .namesAbove(publication.edge().source())
                        .contains(spout.spout())
                && kafka.writing(publication.producerFactory())
                        .writingServers()
                        .equals(kafka.reading(spout.consumerFactory()).readingServers());
    }
}
