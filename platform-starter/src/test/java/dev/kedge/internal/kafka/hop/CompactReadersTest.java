package dev.kedge.internal.kafka.hop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.admin.MemberDescription;
import org.junit.jupiter.api.Test;

class CompactReadersTest {

    private static final String OLDER = "shop-kedge-__hop.gmv-0";
    private static final String NEWER = "shop-hop2-kedge-__hop.gmv-0";

    private final CompactReaders readers = new CompactReaders("shop.__hop.gmv");

    private boolean after(boolean exists, String... clientIds) {
        List<MemberDescription> members = new ArrayList<>();
        for (String id : clientIds) {
            MemberDescription member = mock(MemberDescription.class);
            when(member.clientId()).thenReturn(id);
            members.add(member);
        }
        readers.check(new Members(members, true, exists));
        return readers.areAll();
    }

    private void assertWaitsForItsChecks(String... clientIds) {
        for (int i = 1; i < CompactReaders.CHECKS; i++) {
            assertThat(after(true, clientIds)).isFalse();
        }
        assertThat(after(true, clientIds)).isTrue();
    }

    @Test
    void aHopThatNobodyHasEverReadIsCompactAtOnce() {
        assertThat(readers.areAll()).isFalse();
        assertThat(after(false)).isTrue();
        assertThat(after(true, NEWER)).isTrue();
    }

    @Test
    void aReplicaThatStartsAllowsForAnOlderOneThatIsRestarting() {
        assertWaitsForItsChecks();
    }

    @Test
    void anOlderReaderCountsAtOnceAndUntilItHasBeenGoneForLong() {
        assertThat(after(false)).isTrue();
        assertThat(after(true, NEWER, OLDER)).isFalse();

        assertWaitsForItsChecks(NEWER);
    }
}
