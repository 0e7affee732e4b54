package dev.kedge.internal.simulation;

import dev.kedge.Origin;
import dev.kedge.internal.engine.Progress;
import dev.kedge.internal.kafka.consumer.SimulatedConsumer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** The topic of one spout, with its group's commits and the topic that its dead letters come back from. */
final class Topic {

    final Node spout;

    /** The last is the replay topic's, unless the spout reads a hop or a broadcast. */
    final List<Partition> partitions = new ArrayList<>();

    final List<Member> members = new ArrayList<>();
    final List<SourceRecord> deadLetters = new ArrayList<>();

    private final int sources;

    static final class Partition {

        final int index;
        final List<SourceRecord> records = new ArrayList<>();
        OffsetAndMetadata commit = new OffsetAndMetadata(0);
        Member owner;

        /** Whom the owner is to hand it over to. */
        Member nextOwner;

        /** Fences the commits of a member that has lost it. */
        int generation;

        /** The marks of the records before this offset may have expired. */
        int oldestRepeatable;

        Partition(int index) {
            this.index = index;
        }
    }

    Topic(Node spout, int sources) {
        this.spout = spout;
        this.sources = sources;
        for (int i = 0; i < sources + (spout.readsInput() && !isBroadcast() ? 1 : 0); i++) {
            partitions.add(new Partition(i));
        }
    }

    boolean isBroadcast() {
        return spout.has(Node.Trait.BROADCAST);
    }

    /** The partitions that producers write to, and that event time follows. */
    List<Partition> sources() {
        return partitions.subList(0, sources);
    }

    /** Where the partition's next record will be. */
    Origin nextOrigin(Partition partition) {
        return new Origin(spout.name(), spout.name(), partition.index, partition.records.size());
    }

    void append(Partition partition, SourceRecord record) {
        partition.records.add(record);
        wake();
    }

    void wake() {
        members.forEach(Member::wake);
    }

    /** Takes a partition from its owner without notice. With no new owner, the first member to look takes it. */
    void reassign(Partition partition, Member owner) {
        partition.owner = owner;
        partition.nextOwner = null;
        partition.generation++;
        wake();
    }

    void leave(Member member) {
        members.remove(member);
        for (Partition partition : partitions) {
            if (member.equals(partition.owner)) {
                reassign(partition, null);
            } else if (member.equals(partition.nextOwner)) {
                partition.nextOwner = null;
            }
        }
    }

    /** As an operator's reset does, it drops the times that the commit carried. */
    void rewind(Partition partition, int offset) {
        partition.commit = new OffsetAndMetadata(offset);
        partition.records.forEach(record -> record.timeIsCommitted = false);
        reassign(partition, null);
    }

    /** Appends them again, under their first ids. */
    void replayDeadLetters() {
        deadLetters.forEach(letter -> append(partitions.get(partitions.size() - 1), letter.again()));
        deadLetters.clear();
    }

    boolean hasBacklog() {
        return isBroadcast()
                ? members.stream().anyMatch(Member::isBehind)
                : partitions.stream().anyMatch(partition -> partition.commit.offset() < partition.records.size());
    }

    List<Progress.Partition> progress() {
        return sources().stream()
                .map(each -> SimulatedConsumer.progressOf(spout.name(), each.index, each.commit, each.records.size()))
                .toList();
    }
}
