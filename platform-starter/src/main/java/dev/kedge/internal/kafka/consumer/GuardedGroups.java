package dev.kedge.internal.kafka.consumer;

import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Logins;
import dev.kedge.internal.kafka.Subscription;
import dev.kedge.internal.kafka.deadletter.ReplayGroup;
import dev.kedge.internal.spi.GroupOffsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/** The groups of the spouts and hops that feed state, as the broker has them. */
public final class GuardedGroups implements GroupOffsets {

    /** The field of a commit's metadata that holds its token. */
    static final String TOKEN = "store";

    private static final Logger LOG = LoggerFactory.getLogger(GuardedGroups.class);

    private final Clusters clusters;
    private final Collection<Subscription> spouts;
    private final Collection<HopGroup> hops;
    private final Map<Optional<String>, RecreationCheck> recreations = new HashMap<>();

    /** Where the groups are. */
    public interface Clusters {
        Admin adminOf(Subscription spout);

        Admin adminOfHops();

        boolean areOnOneCluster(Subscription one, Subscription other);

        boolean startsAtEarliest(Subscription spout);
    }

    /**
     * A hop, whose topic and group have one name.
     *
     * @param refilled whether a replay sends its whole backlog again. The backlog is then skipped, or it would overtake
     *     the older tuples of its keys
     */
    public record HopGroup(String name, boolean refilled) {

        String replayGroup() {
            return ReplayGroup.of(name);
        }
    }

    /**
     * One entry of a checkpoint.
     *
     * @param spout its stored name; null for a hop's replay group
     */
    record Position(
            @Nullable String spout,
            String group,
            String topic,
            int partition,
            long offset,
            @Nullable Integer leaderEpoch,
            String metadata) {

        TopicPartition topicPartition() {
            return new TopicPartition(topic, partition);
        }

        OffsetAndMetadata commit() {
            return new OffsetAndMetadata(offset, Optional.ofNullable(leaderEpoch), metadata);
        }
    }

    public GuardedGroups(Clusters clusters, Collection<Subscription> spouts, Collection<HopGroup> hops) {
        this.clusters = clusters;
        this.spouts = spouts;
        this.hops = hops;
    }

    static Optional<String> tokenOf(@Nullable OffsetAndMetadata commit) {
        return Optional.ofNullable(commit).map(each -> CommitPosition.of(each).field(TOKEN));
    }

    @Override
    public List<String> tokens() {
        List<OffsetAndMetadata> commits = new ArrayList<>();
        spouts.forEach(spout -> commits.addAll(commitsOf(spout).values()));
        hops.forEach(hop -> commits.addAll(commitsOf(clusters.adminOfHops(), hop.name(), hop.name()::equals)
                .values()));
        return commits.stream().flatMap(commit -> tokenOf(commit).stream()).toList();
    }

    @Override
    public String checkpoint() {
        List<Position> positions = new ArrayList<>();
        spouts.forEach(spout -> addPositions(spout.storedName(), groupOf(spout), commitsOf(spout), positions));
        hops.forEach(hop -> addPositions(null, hop.replayGroup(), replaysOf(hop), positions));
        positions.sort(Comparator.comparing(Position::group)
                .thenComparing(Position::topic)
                .thenComparing(Position::partition));
        return JsonMapper.shared().writeValueAsString(positions);
    }

    private static void addPositions(
            @Nullable String spout, String group, Map<TopicPartition, OffsetAndMetadata> commits, List<Position> to) {
        commits.forEach((partition, commit) -> to.add(new Position(
                spout,
                group,
                partition.topic(),
                partition.partition(),
                commit.offset(),
                commit.leaderEpoch().orElse(null),
                commit.metadata())));
    }

    private static List<Position> parse(String checkpoint) {
        return List.of(JsonMapper.shared().readValue(checkpoint, Position[].class));
    }

    @Override
    public List<String> misplaced(String checkpoint, Duration retention) {
        List<Position> positions = parse(checkpoint);
        return spouts.stream()
                .flatMap(spout -> {
                    List<Position> earlier = earlierPositionsOf(spout, onClusterOf(spout, positions));
                    Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
                    earlier.forEach(each -> commits.put(each.topicPartition(), each.commit()));
                    return new StartCheck(
                                    clusters.adminOf(spout), spout, commitsOf(spout), clusters.startsAtEarliest(spout))
                            .against(commits, formerNameOf(spout, earlier), retention).stream();
                })
                .toList();
    }

    private static @Nullable String formerNameOf(Subscription spout, List<Position> earlier) {
        List<String> names = earlier.stream()
                .flatMap(each -> Optional.ofNullable(each.spout()).stream())
                .toList();
        return names.isEmpty() || names.contains(spout.storedName()) ? null : names.get(0);
    }

    @Override
    public List<String> recreated(String checkpoint, long takenAt) {
        List<Position> positions = parse(checkpoint);
        List<String> sentences = new ArrayList<>();
        spouts.stream()
                .collect(Collectors.groupingBy(spout -> Optional.ofNullable(spout.consumerFactory())))
                .forEach((factory, readers) -> {
                    Set<RecreationCheck.Log> committed = readers.stream()
                            .flatMap(spout ->
                                    onClusterOf(spout, positions).stream().filter(each -> spout.reads(each.topic())))
                            .map(each -> new RecreationCheck.Log(each.topic(), TopicIdentity.of(each.commit())))
                            .collect(Collectors.toSet());
                    sentences.addAll(recreations
                            .computeIfAbsent(factory, any -> new RecreationCheck())
                            .check(clusters.adminOf(readers.get(0)), committed, takenAt));
                });
        return sentences.stream().distinct().toList();
    }

    /**
     * Two clusters may have a group and a topic of the same name, and a checkpoint names no cluster. So it leaves out what
     * belongs to a spout on another, and what any other spout has in a topic that this one has its own positions in.
     */
    private List<Position> onClusterOf(Subscription spout, List<Position> checkpoint) {
        Set<String> elsewhere = spouts.stream()
                .filter(other -> !clusters.areOnOneCluster(spout, other))
                .map(Subscription::storedName)
                .collect(Collectors.toSet());
        Set<String> own = checkpoint.stream()
                .filter(each ->
                        spout.storedName().equals(each.spout()) && each.group().equals(spout.groupId()))
                .map(Position::topic)
                .collect(Collectors.toSet());
        return checkpoint.stream()
                .filter(each -> spout.storedName().equals(each.spout())
                        || !(elsewhere.contains(each.spout()) || own.contains(each.topic())))
                .toList();
    }

    /** A spout that the checkpoint does not know by its group is taken for one whose group has been renamed. */
    private List<Position> earlierPositionsOf(Subscription spout, List<Position> checkpoint) {
        boolean known = checkpoint.stream().anyMatch(each -> each.group().equals(spout.groupId()));
        return checkpoint.stream()
                .filter(each -> spout.reads(each.topic()))
                .filter(each -> known
                        ? each.group().equals(spout.groupId())
                        : spouts.stream()
                                .noneMatch(other ->
                                        each.group().equals(other.groupId()) && clusters.areOnOneCluster(spout, other)))
                .toList();
    }

    @Override
    public Runnable planRewind(@Nullable String checkpoint) {
        if (spouts.isEmpty()) {
            return NONE.planRewind(checkpoint);
        }
        List<Position> positions = checkpoint == null ? List.of() : parse(checkpoint);
        // A hop's backlog is given up only when the spouts that will send it again have been rewound.
        Map<Subscription, Map<TopicPartition, OffsetAndMetadata>> rewinds = new LinkedHashMap<>();
        spouts.forEach(spout -> rewinds.put(spout, rewindOf(spout, onClusterOf(spout, positions))));
        Map<String, Map<TopicPartition, OffsetAndMetadata>> plan = new LinkedHashMap<>();
        for (HopGroup hop : hops) {
            if (hop.refilled()) {
                Map<TopicPartition, OffsetAndMetadata> ends = new HashMap<>();
                AdminCalls.offsets(clusters.adminOfHops(), partitionsOf(hop), OffsetSpec.latest())
                        .forEach((partition, end) -> ends.put(partition, new OffsetAndMetadata(end)));
                plan.put(hop.name(), ends);
            }
            plan.put(hop.replayGroup(), lettersReplayedSince(positions, hop));
        }
        return () -> {
            rewinds.forEach((spout, offsets) -> alter(clusters.adminOf(spout), groupOf(spout), offsets));
            plan.forEach((group, offsets) -> alter(clusters.adminOfHops(), group, offsets));
            hops.stream()
                    .filter(hop ->
                            !plan.getOrDefault(hop.replayGroup(), Map.of()).isEmpty())
                    .forEach(hop -> LOG.warn(
                            "The state store has lost dead letters that were replayed to '{}'. They wait again, so replay them once more",
                            hop.name()));
            rewinds.forEach(
                    (spout, offsets) -> topicsOf(offsets.keySet()).forEach(topic -> warnIfCompacted(spout, topic)));
        };
    }

    /** A hop's letters go straight back into it, so no spout reads them again. Returns the first of each partition. */
    private Map<TopicPartition, OffsetAndMetadata> lettersReplayedSince(List<Position> checkpoint, HopGroup hop) {
        Map<TopicPartition, OffsetAndMetadata> commits = replaysOf(hop);
        Map<TopicPartition, OffsetAndMetadata> firsts = new HashMap<>();
        commits.keySet().forEach(partition -> firsts.put(partition, new OffsetAndMetadata(0)));
        checkpoint.stream()
                .filter(each -> each.group().equals(hop.replayGroup()))
                .forEach(each ->
                        firsts.replace(each.topicPartition(), new OffsetAndMetadata(each.offset(), each.metadata())));
        // Letters that were replayed by choice change the metadata, and may leave the offset where it was.
        firsts.entrySet().removeIf(first -> {
            OffsetAndMetadata commit = Objects.requireNonNull(commits.get(first.getKey()));
            return commit.offset() < first.getValue().offset()
                    || (commit.offset() == first.getValue().offset()
                            && commit.metadata().equals(first.getValue().metadata()));
        });
        return firsts;
    }

    /** A gap that compaction has left cannot be told from a transaction's marker. */
    private void warnIfCompacted(Subscription spout, String topic) {
        if (AdminCalls.configOf(new Logins(List.of(() -> clusters.adminOf(spout))), topic)
                .getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "")
                .contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
            LOG.warn("The topic '{}' is compacted, so the replay lacks any record that has been removed", topic);
        }
    }

    /** A partition that has not got past the checkpoint is committed where it is, which tests that the group is empty. */
    private Map<TopicPartition, OffsetAndMetadata> rewindOf(Subscription spout, List<Position> checkpoint) {
        Map<TopicPartition, OffsetAndMetadata> commits = commitsOf(spout);
        Map<TopicPartition, OffsetAndMetadata> targets = new HashMap<>();
        for (Position each : checkpoint) {
            if (each.group().equals(spout.groupId()) && reads(spout, each.topic())) {
                targets.put(each.topicPartition(), each.commit());
            }
        }
        Set<String> knownTopics = topicsOf(targets.keySet());
        for (TopicPartition partition : commits.keySet()) {
            String topic = partition.topic();
            if (!knownTopics.contains(topic)
                    && !topic.equals(spout.replayTopic())
                    && !clusters.startsAtEarliest(spout)) {
                throw new Refused(
                        "the store does not say where '%s' began to read '%s'".formatted(spout.spout(), topic));
            }
            targets.putIfAbsent(partition, new OffsetAndMetadata(0));
        }
        Map<TopicPartition, OffsetAndMetadata> plan = new HashMap<>(commits);
        targets.entrySet().removeIf(target -> hasNotPassed(commits.get(target.getKey()), target.getValue()));
        requireRecords(clusters.adminOf(spout), targets);
        plan.putAll(targets);
        return plan;
    }

    private static boolean hasNotPassed(@Nullable OffsetAndMetadata commit, OffsetAndMetadata target) {
        return commit != null
                && commit.offset() <= target.offset()
                // A reset has put it behind the checkpoint, and the store has lost what that replayed.
                && Rewound.of(CommitPosition.of(commit)).replay()
                        == Rewound.of(CommitPosition.of(target)).replay()
                && !TopicIdentity.of(commit).differsFrom(TopicIdentity.of(target));
    }

    private static void requireRecords(Admin admin, Map<TopicPartition, OffsetAndMetadata> targets) {
        Map<String, TopicDescription> topics = AdminCalls.describe(admin, topicsOf(targets.keySet()));
        List<TopicPartition> existing = AdminCalls.partitionsOf(topics.values());
        Map<TopicPartition, Long> starts = AdminCalls.offsets(admin, existing, OffsetSpec.earliest());
        Map<TopicPartition, Long> ends = AdminCalls.offsets(admin, existing, OffsetSpec.latest());
        targets.forEach((partition, target) -> {
            TopicDescription topic = topics.get(partition.topic());
            if (topic == null
                    || TopicIdentity.of(topic).differsFrom(TopicIdentity.of(target))
                    || target.offset() < starts.getOrDefault(partition, Long.MAX_VALUE)
                    || target.offset() > ends.getOrDefault(partition, 0L)) {
                throw new Refused(
                        "Kafka no longer has the records of %s from offset %d".formatted(partition, target.offset()));
            }
        });
    }

    private static void alter(Admin admin, String group, Map<TopicPartition, OffsetAndMetadata> offsets) {
        try {
            if (!offsets.isEmpty()) {
                AdminCalls.await(admin.alterConsumerGroupOffsets(group, offsets).all());
            }
        } catch (UnknownMemberIdException | GroupNotEmptyException e) {
            throw new Refused("the group '" + group + "' still has members. The replay begins when they have left");
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> commitsOf(Subscription spout) {
        return commitsOf(clusters.adminOf(spout), groupOf(spout), topic -> reads(spout, topic));
    }

    private Map<TopicPartition, OffsetAndMetadata> replaysOf(HopGroup hop) {
        return commitsOf(clusters.adminOfHops(), hop.replayGroup(), topic -> true);
    }

    private static Map<TopicPartition, OffsetAndMetadata> commitsOf(
            Admin admin, String group, Predicate<String> topics) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>(
                AdminCalls.await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()));
        commits.entrySet()
                .removeIf(each ->
                        each.getValue() == null || !topics.test(each.getKey().topic()));
        return commits;
    }

    private List<TopicPartition> partitionsOf(HopGroup hop) {
        return AdminCalls.partitionsOf(
                AdminCalls.describe(clusters.adminOfHops(), List.of(hop.name())).values());
    }

    private static Set<String> topicsOf(Set<TopicPartition> partitions) {
        Set<String> topics = new HashSet<>();
        partitions.forEach(partition -> topics.add(partition.topic()));
        return topics;
    }

    private static boolean reads(Subscription spout, String topic) {
        return spout.reads(topic) || topic.equals(spout.replayTopic());
    }

    private static String groupOf(Subscription spout) {
        return Objects.requireNonNull(spout.groupId());
    }
}
