package dev.kedge.internal.engine;

import static dev.kedge.internal.Interleavings.check;
import static dev.kedge.internal.Interleavings.together;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class EngineRacesTest {

    private static final int RUNS = 500;

    @Test
    void ofThreeLastAcksExactlyOneCompletesTheTree() {
        check(RUNS, () -> {
            Tree tree = new Tree(null, "message", null, 0, 0, 0);
            tree.begin(1 | 2 | 4);
            boolean[] last = new boolean[3];

            together(() -> last[0] = tree.ack(1), () -> last[1] = tree.ack(2), () -> last[2] = tree.ack(4));

            assertEquals(1, (last[0] ? 1 : 0) + (last[1] ? 1 : 0) + (last[2] ? 1 : 0));
        });
    }

    @Test
    void aWriterGetsTheRoomThatTheReaderMakesOrIsWoken() {
        check(RUNS, () -> {
            Mailbox<String> mailbox = new Mailbox<>(1, () -> {});
            mailbox.put(new Object[] {"item"}, mailbox.reserve(1, () -> {}));
            AtomicBoolean woken = new AtomicBoolean();
            int[] granted = new int[1];

            together(() -> granted[0] = mailbox.reserve(1, () -> woken.set(true)), mailbox::take);

            assertTrue(granted[0] == 1 || woken.get());
        });
    }

    @Test
    void twoWritersAreNeverGivenMoreRoomThanThereIs() {
        check(RUNS, () -> {
            Mailbox<String> mailbox = new Mailbox<>(3, () -> {});
            int[] granted = new int[2];

            together(() -> granted[0] = mailbox.reserve(2, () -> {}), () -> granted[1] = mailbox.reserve(2, () -> {}));

            assertEquals(3, granted[0] + granted[1]);
        });
    }

    @Test
    void ofTwoWhoTryALockExactlyOneGetsIt() {
        check(RUNS, () -> {
            SpinLock lock = new SpinLock();
            boolean[] got = new boolean[2];

            together(() -> got[0] = lock.tryLock(), () -> got[1] = lock.tryLock());

            assertTrue(got[0] != got[1]);
        });
    }

    @Test
    void theWatchdogStaysAwakeForAPassThatBeginsOrIsWoken() {
        check(RUNS, () -> {
            AtomicBoolean woken = new AtomicBoolean();
            Activity activity = new Activity(() -> woken.set(true));
            boolean[] sleeps = new boolean[1];

            together(activity::note, () -> sleeps[0] = activity.maySleep(false));

            assertTrue(!sleeps[0] || woken.get());
        });
    }
}
