package dev.kedge.internal.kafka.hop;

import dev.kedge.internal.kafka.AdminCalls;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * The members of a consumer group, by the broker's account.
 *
 * @param stable false while the group rebalances, when it may be waiting for a member that has died
 * @param exists false if nobody has ever joined it, or the broker has forgotten it
 */
record Members(Collection<MemberDescription> all, boolean stable, boolean exists) {

    private static final Members NONE = new Members(List.of(), true, false);

    static Members of(Admin admin, String group) {
        try {
            ConsumerGroupDescription description = AdminCalls.await(
                            admin.describeConsumerGroups(List.of(group)).all())
                    .get(group);
            return description == null || description.groupState() == GroupState.DEAD
                    ? NONE
                    : new Members(description.members(), description.groupState() == GroupState.STABLE, true);
        } catch (GroupIdNotFoundException e) {
            return NONE;
        }
    }

    /** Each replica has one task 0 of a spout, and every release ends a client id with the spout's stored name and the task. */
    long replicasOf(String spout) {
        return all.stream()
                .filter(member -> member.clientId().endsWith("-kedge-" + spout + "-0"))
                .count();
    }
}
