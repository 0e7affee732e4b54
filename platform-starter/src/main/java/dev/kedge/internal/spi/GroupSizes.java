package dev.kedge.internal.spi;

/** Tells how many replicas read a spout, by the broker's account of the spout's group. Thread-safe. */
public interface GroupSizes {

    /**
     * Asks the broker and waits for its answer. It throws if there is none, or if the topology is not running.
     *
     * @param spout one of the application's, which has a group
     */
    Size sizeOf(String spout);

    /**
     * The group, as one replica sees it.
     *
     * @param others the replicas in the group, without this one. One that has died counts until its session ends
     * @param joined whether the broker counts this replica as a member
     */
    record Size(int others, boolean joined) {}
}
