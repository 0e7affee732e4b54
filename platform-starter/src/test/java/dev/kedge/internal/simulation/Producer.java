package dev.kedge.internal.simulation;

import static java.time.Duration.ofHours;

import dev.kedge.Origin;
import java.util.ArrayList;
import java.util.List;

/** Writes the input: live or as history, out of order, sometimes twice, and by a clock that may be wrong. */
final class Producer {

    /** A record that is dated further ahead than this need not see its window close. */
    static final long NEAR_FUTURE_MILLIS = 15_000;

    private static final long HISTORY_MILLIS = ofHours(1).toMillis();

    private final World world;
    private final Dice dice;
    private final List<Topic> topics;
    private final long skew;
    private final int disorder;
    private final double oddness;
    private final List<Sent> repeatable = new ArrayList<>();
    private long behind;
    private int names;

    private record Sent(Topic topic, Token token) {}

    Producer(World world) {
        this.world = world;
        this.dice = world.dice;
        this.topics = world.broker.inputs();
        this.skew = dice.pick(0, 0, 0, -3_000, 500, 3_000);
        this.disorder = dice.pick(0, 0, 1_500);
        this.oddness = dice.pick(0.0, 0.0, 0.1);
        this.behind = dice.chance(0.4) ? HISTORY_MILLIS : 0;
    }

    void sendSome() {
        behind = dice.chance(0.03) ? 0 : behind;
        for (int count = dice.pick(0, 1, 2, 6); count > 0 && !world.broker.isDown(); count--) {
            if (!repeatable.isEmpty() && dice.chance(0.1)) {
                write(dice.oneOf(repeatable));
            } else {
                sendNew();
            }
        }
    }

    void sendNew() {
        Sent sent = new Sent(dice.oneOf(topics), Token.named("r" + names++, eventTime(), -1));
        if (!sent.topic().spout.has(Node.Trait.UNIQUE)) {
            repeatable.add(sent);
        } else if (hasRival(sent)) {
            return;
        }
        write(sent);
    }

    private static boolean hasRival(Sent sent) {
        return sent.topic().sources().stream()
                .flatMap(partition -> partition.records.stream())
                .anyMatch(other -> other.token.group() == sent.token().group()
                        && Math.abs(other.token.time() - sent.token().time()) <= 2 * Node.WITHIN_MILLIS);
    }

    private long eventTime() {
        long now = world.clock.currentTimeMillis() + skew;
        if (!dice.chance(oddness)) {
            return now - behind - dice.below(disorder + 1);
        }
        if (dice.chance(0.5)) {
            return now - behind - 10_000;
        }
        world.note(Event.FUTURE_DATED);
        return now + dice.pick(3_000L, 10_000L, ofHours(10_000).toMillis());
    }

    private void write(Sent sent) {
        Topic.Partition partition = dice.oneOf(sent.topic().sources());
        Origin origin = sent.topic().nextOrigin(partition);
        long now = world.clock.currentTimeMillis();
        // The ids' offsets are far apart, so that a few records span several of the store's blocks.
        String id = origin.topic() + ':' + origin.partition() + ':' + 700 * origin.offset() + ':' + (now + skew);
        sent.topic().append(partition, new SourceRecord(id, origin, sent.token(), now + skew, now, null));
    }

    /** What has been sent so far is about to be forgotten, so it must not be sent again. */
    void forget() {
        repeatable.clear();
    }

    @Override
    public String toString() {
        return "The producer's clock is " + skew + " ms ahead";
    }
}
