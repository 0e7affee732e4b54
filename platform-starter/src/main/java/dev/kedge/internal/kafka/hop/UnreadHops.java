package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.deadletter.ReplayGroup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The application's hop topics that this release does not read. Replicas of another release may be writing and reading
 * them, and may stop at any time. One thread at a time looks, and any may ask what it found.
 */
final class UnreadHops {

    private static final Logger LOG = LoggerFactory.getLogger(UnreadHops.class);

    /** Listing a cluster's topics costs more than asking about a few. */
    private static final int CHECKS_PER_LISTING = 6;

    private static final long READING_MILLIS = 500;

    private final String prefix;
    private final List<Hop> read;
    private final UnaryOperator<String> letterTopics;
    private final Supplier<Admin> admin;
    private final Trimmer trimmer;

    /** By the stored name of the bolt that they lead to. */
    private volatile Map<String, Topic> topics = Map.of();

    private Set<Topic> deserted = Set.of();
    private int checksToListing;

    /**
     * @param read the hops that this release reads
     * @param letterTopics gives the dead-letter topic of a stored name
     */
    UnreadHops(
            String topology,
            List<Hop> read,
            UnaryOperator<String> letterTopics,
            Supplier<Admin> admin,
            Trimmer trimmer) {
        this.letterTopics = letterTopics;
        this.prefix = Hop.topicPrefix(topology);
        this.read = read;
        this.admin = admin;
        this.trimmer = trimmer;
    }

    /** A sentence or two for each that has a backlog, whoever reads it. */
    List<String> backlogs() {
        list();
        List<String> found = new ArrayList<>();
        topics.forEach((bolt, topic) -> {
            long backlog = topic.log().backlog();
            if (backlog > 0) {
                found.add(describe(bolt, backlog));
            }
        });
        return found;
    }

    /**
     * The same for each that has had no reader, and a backlog or waiting dead letters, at two checks in a row, since a
     * reader may be restarting.
     */
    List<String> check() {
        if (--checksToListing < 0) {
            list();
        }
        List<String> found = new ArrayList<>();
        Set<Topic> desertedNow = new HashSet<>();
        topics.forEach((bolt, topic) -> {
            List<String> stranded = strandedIn(bolt, topic);
            if (!stranded.isEmpty()) {
                desertedNow.add(topic);
                found.addAll(deserted.contains(topic) ? stranded : List.of());
            }
        });
        deserted = desertedNow;
        return found;
    }

    private List<String> strandedIn(String bolt, Topic topic) {
        HopLog log = topic.log();
        long letters = log.spans().isEmpty() ? 0 : waitingLetters(bolt, topic);
        if ((log.isEmpty() && letters == 0)
                || !Members.of(admin.get(), topic.name).all().isEmpty()) {
            return List.of();
        }
        trim(log);
        List<String> stranded = new ArrayList<>();
        if (log.backlog() > 0) {
            stranded.add(describe(bolt, log.backlog()));
        }
        if (letters > 0) {
            stranded.add(
                    ("The topic '%s' holds %d dead letters that were not replayed to the hop '%s', which this release"
                                    + " does not have. Replay them with a release that has it, or delete the hop's topic to"
                                    + " do without them.")
                            .formatted(letterTopics.apply(bolt), letters, topic.name));
        }
        return stranded;
    }

    private long waitingLetters(String bolt, Topic topic) {
        try {
            return HopLog.of(admin.get(), letterTopics.apply(bolt), ReplayGroup.of(topic.name))
                    .backlog();
        } catch (AuthorizationException e) {
            // An application without these rights could not have replayed them either.
            return 0;
        }
    }

    /** A reader that was killed has left finished records, which are a backlog again once Kafka forgets its commits. */
    private void trim(HopLog log) {
        try {
            trimmer.delete(log.spans(), HopLog.Span::committed);
        } catch (KafkaException e) {
            LOG.debug("A hop that is no longer read could not be trimmed", e);
        }
    }

    private void list() {
        Map<String, Topic> listed = new TreeMap<>();
        for (String name : AdminCalls.await(admin.get().listTopics().names())) {
            if (name.startsWith(prefix)
                    && read.stream().noneMatch(hop -> hop.topic().equals(name))) {
                String bolt = name.substring(prefix.length());
                listed.put(bolt, topics.getOrDefault(bolt, new Topic(name)));
            }
        }
        topics = listed;
        checksToListing = CHECKS_PER_LISTING - 1;
    }

    private String describe(String bolt, long backlog) {
        return ("The topic '%s' holds %d unfinished records for '%s', which this release will not read, because"
                                + " kedge.distributed is false, no input of that bolt crosses replicas any more, or it was renamed without formerly.")
                        .formatted(prefix + bolt, backlog, bolt)
                + StrandedBacklogs.REMEDY;
    }

    /** The progress of the hop into a bolt, if there is one. It asks the broker, so it is for one thread that may block. */
    Optional<Progress> into(String bolt) {
        return Optional.ofNullable(topics.get(bolt));
    }

    private final class Topic implements Progress {
        private final String name;
        private @Nullable Reading reading;

        Topic(String name) {
            this.name = name;
        }

        HopLog log() {
            return HopLog.of(admin.get(), name);
        }

        @Override
        public Reading latest() {
            long now = System.currentTimeMillis();
            if (reading == null || Math.abs(now - reading.askedAt()) >= READING_MILLIS) {
                reading = new Reading(now - 1, partitions());
            }
            return reading;
        }

        private List<Partition> partitions() {
            try {
                return log().spans().stream()
                        .map(span ->
                                new Partition(span.partition().toString(), span.committed(), span.end(), NONE, NONE))
                        .toList();
            } catch (AuthorizationException e) {
                // An application that has no hops needs no rights to them. The check reports what it cannot see.
                return List.of();
            }
        }
    }
}
