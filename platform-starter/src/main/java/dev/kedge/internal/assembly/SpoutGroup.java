package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Expressions;
import dev.kedge.internal.kafka.AdminCalls;
import dev.kedge.internal.kafka.Kafka;
import dev.kedge.internal.kafka.Subscription;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A spout's subscription, once the SpEL in its group's name has been dealt with. The first release took SpEL for the
 * name itself, and a spout that has offsets under that name stays there, or it would read its records again or skip some.
 *
 * @param beforeJoining throws if the spout must not join its group
 */
record SpoutGroup(Subscription subscription, Consumer<Admin> beforeJoining) {

    private static final Logger LOG = LoggerFactory.getLogger(SpoutGroup.class);

    /** @throws IllegalArgumentException if the SpEL is needed and has no value */
    static SpoutGroup of(Subscription written, String byDefault, Expressions expressions, Kafka kafka) {
        String literal = written.groupId();
        if (literal == null || !Expressions.hasSpel(literal)) {
            return new SpoutGroup(written, admin -> {});
        }
        Consumer<Admin> beforeJoining = admin -> {};
        try {
            if (kafka.ask(written, admin -> hasOffsets(admin, written))) {
                LOG.warn(
                        "'{}' stays in the group that is called '{}', because an earlier release of Kedge did not evaluate"
                                + " that, and has left offsets there. To move, stop the application, copy the offsets to the"
                                + " group that was meant, and delete this one",
                        written.spout(),
                        literal);
                return new SpoutGroup(written, beforeJoining);
            }
        } catch (KafkaException e) {
            LOG.debug("The group '{}' cannot be looked at yet", literal, e);
            beforeJoining = admin -> {
                if (hasOffsets(admin, written)) {
                    throw new IllegalStateException(
                            ("An earlier release of Kedge left offsets in the group that is called '%s', which was not known"
                                            + " at start-up. Restart the application to go on from them")
                                    .formatted(literal));
                }
            };
        }
        String evaluated = expressions.evaluate(literal);
        return new SpoutGroup(written.inGroup(evaluated.isEmpty() ? byDefault : evaluated), beforeJoining);
    }

    private static boolean hasOffsets(Admin admin, Subscription spout) {
        return AdminCalls.hasOffsets(admin, Objects.requireNonNull(spout.groupId()), spout::reads);
    }
}
