package dev.kedge;

/**
 * Chooses the tasks for each tuple of an input that names it in {@link Input#custom}. Spring builds one per sending
 * task, which calls it from one thread at a time. Inject beans through its constructor: in Spring's AOT mode, fields are
 * not injected.
 */
public interface CustomGrouping {

    /**
     * The tasks that get this tuple, each from 0 to {@code taskCount - 1}. A throw fails the sender's attempt.
     *
     * @param tuple may be read, but not acked, failed or used as an anchor
     * @param taskCount the receiving bolt's parallelism in this replica
     */
    int[] chooseTasks(Tuple tuple, int taskCount);
}
