package dev.kedge.internal.state;

import dev.kedge.NonRetryableException;
import dev.kedge.Origin;
import dev.kedge.internal.engine.Delivery;
import dev.kedge.internal.engine.TupleIds;
import dev.kedge.internal.state.store.Mark;
import dev.kedge.internal.state.store.MarkId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when one bolt has met a tuple before. Thread-safe. */
final class Identities {
    private static final Logger LOG = LoggerFactory.getLogger(Identities.class);

    private final Ids ids;
    private final String bolt;
    private final String storedName;
    private final Set<String> broadcastSpouts;

    /** For each broadcast partition, the least offset whose mark has lasted from the start. */
    private final Map<List<Object>, Long> firstLasting = new ConcurrentHashMap<>();

    /** By the component whose tuples could not be known again. */
    private final Map<String, String> warnings = new ConcurrentHashMap<>();

    Identities(Ids ids, String bolt, String storedName, Set<String> broadcastSpouts) {
        this.ids = ids;
        this.bolt = bolt;
        this.storedName = storedName;
        this.broadcastSpouts = broadcastSpouts;
    }

    Identity of(Delivery input, DedupRules rules, PositionParser positions, EarlierRoutes routes) {
        String path = input.path();
        String id = TupleIds.logical(path);
        String formerId = TupleIds.visible(path);
        // What a tick emits has no record, and so no replay.
        boolean unstable = !TupleIds.isStable(path) && !input.origins().isEmpty();
        EarlierRoutes.Kin kin = unstable ? null : routes.of(id);
        Identity.Earlier earlier = kin == null ? null : earlier(kin, id, rules, positions);
        if (rules.businessKey().isEmpty()) {
            if (unstable) {
                warnings.computeIfAbsent(input.sourceComponent(), this::warnOfUnstable);
            }
            MarkId mark = positions.markOf(storedName, id);
            MarkId former = id.equals(formerId) ? mark : positions.markOf(storedName, formerId);
            long tuple = mark instanceof MarkId.Digest digest ? digest.id().getMostSignificantBits() : 0;
            return new Identity(mark, false, tuple, former, tuple, earlier, unstable ? null : broadcastOf(input, mark));
        }
        MarkId mark = ids.businessMark(storedName, rules.handler(), businessKey(rules, input));
        long tuple = unstable ? Identity.UNSTABLE : ids.tuple(id);
        return new Identity(
                mark,
                true,
                tuple,
                mark,
                id.equals(formerId) ? tuple : ids.tuple(formerId),
                earlier,
                broadcastOf(input, mark));
    }

    private Identity.@Nullable Earlier earlier(
            EarlierRoutes.Kin kin, String id, DedupRules rules, PositionParser positions) {
        MarkId.Position position = positions.parse(id);
        List<String> others = kin.idsOf(id, position == null ? Long.MIN_VALUE : position.timestamp());
        if (others.isEmpty()) {
            return null;
        }
        if (!rules.businessKey().isEmpty()) {
            return new Identity.Earlier(
                    kin, Map.of(), others.stream().map(ids::tuple).toList());
        }
        Map<String, MarkId> marks = new HashMap<>();
        others.forEach(other -> marks.put(other, positions.markOf(storedName, other)));
        return new Identity.Earlier(kin, marks, List.of());
    }

    /** Every mark is looked at, since any one of them may refuse the tuple. */
    private @Nullable Mark appliedEarlier(Identity identity, Round round) {
        Identity.Earlier earlier = identity.earlier();
        if (earlier == null) {
            return null;
        }
        Map<String, Mark> byRoute = new HashMap<>();
        earlier.marks().forEach((id, mark) -> byRoute.computeIfAbsent(id, any -> round.mark(mark)));
        if (identity.mark() instanceof MarkId.Position position) {
            round.marksOfRecord(position).forEach(mark -> byRoute.put(((MarkId.Position) mark.id()).route(), mark));
        }
        Mark own = null;
        for (Map.Entry<String, Mark> each : byRoute.entrySet()) {
            own = earlier.kin().isMarkedBy(each.getKey(), each.getValue(), bolt) ? each.getValue() : own;
        }
        return own;
    }

    private String warnOfUnstable(String source) {
        String warning =
                ("'%s' may apply a record twice after a crash or a replay, because tuples from '%s' descend from"
                                + " several anchors or a whole batch, and get new ids each time. Emit them anchoredTo one tuple, or name"
                                + " a business key with @Idempotent.")
                        .formatted(bolt, source);
        LOG.warn("{}", warning);
        return warning;
    }

    List<String> warnings() {
        return warnings.values().stream().sorted().toList();
    }

    private List<@Nullable Object> businessKey(DedupRules rules, Delivery input) {
        List<@Nullable Object> key = new ArrayList<>();
        rules.businessKey().forEach(field -> key.add(input.get(field)));
        if (key.stream().allMatch(Objects::isNull)) {
            throw new NonRetryableException(
                    "The business key %s of '%s' is null, so the record cannot be told from others"
                            .formatted(rules.businessKey(), bolt));
        }
        return key;
    }

    private Identity.@Nullable Broadcast broadcastOf(Delivery input, MarkId mark) {
        if (broadcastSpouts.isEmpty()) {
            return null;
        }
        List<Origin> origins = input.origins();
        long broadcast = origins.stream()
                .filter(origin -> broadcastSpouts.contains(origin.spout()))
                .count();
        // A batch or a join may mix a broadcast record with others, and what it emits for that record comes again too.
        return broadcast == 0
                ? null
                : new Identity.Broadcast(
                        broadcast == origins.size() ? origins.get(0) : null, ids.lastingMark(storedName, mark));
    }

    /**
     * The mark that says the attempt's tuple has been applied, if there is one.
     *
     * <p>A broadcast spout reads all its records at each start, so their marks last for ever. Those of the first release
     * expire, oldest first. The attempt is told to write a lasting mark beside such a one. And if an earlier record of
     * the partition had lost its mark and set {@code State} again, the later ones must set it again too.
     */
    @Nullable
    Mark applied(StateCall attempt) {
        Identity identity = attempt.identity;
        Mark own = attempt.round.mark(identity.mark());
        Mark applied = own == null ? attempt.round.mark(identity.formerMark()) : own;
        applied = applied == null ? appliedEarlier(identity, attempt.round) : applied;
        Identity.Broadcast broadcast = identity.broadcast();
        if (broadcast == null) {
            return applied;
        }
        Mark lasting = attempt.round.mark(broadcast.lastingMark());
        if (lasting != null) {
            return lasting;
        }
        Origin record = broadcast.record();
        boolean expires = applied != null && applied.retention() != Mark.FOR_EVER;
        if (expires) {
            attempt.markAs(broadcast.lastingMark());
        }
        if (record == null) {
            return applied;
        }
        List<Object> partition = List.of(record.spout(), String.valueOf(record.topic()), record.partition());
        if (applied == null || !expires) {
            firstLasting.merge(partition, record.offset(), Math::min);
            return applied;
        }
        boolean overwritten = attempt.rules.keepsState()
                && identity.wrote(applied)
                && firstLasting.getOrDefault(partition, Long.MAX_VALUE) < record.offset();
        return overwritten ? null : applied;
    }
}
