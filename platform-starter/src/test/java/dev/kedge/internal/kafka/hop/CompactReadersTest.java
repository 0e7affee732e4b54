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

    private boolean after(boolean stable, String... clientIds) {
        List<MemberDescription> members = new ArrayList<>();
        for (String id : clientIds) {
            MemberDescription member = mock(MemberDescription.class);
            when(member.clientId()).thenReturn(id);
            members.add(member);
        }
        readers.check(new Members(members, stable));
        return readers.areAll();
    }

    @Test
    void itTakesOneLookAtAGroupThatIsEmptyOrSettled() {
        assertThat(readers.areAll()).isFalse();
        assertThat(after(false, NEWER)).isFalse();
        assertThat(after(false)).isTrue();
        assertThat(after(false, NEWER)).isTrue();
    }

    @Test
    void anOlderReaderCountsAtOnceAndUntilItHasBeenGoneForLong() {
        assertThat(after(true, NEWER)).isTrue();
        assertThat(after(false, NEWER, OLDER)).isFalse();

        for (int i = 1; i < CompactReaders.CHECKS_AFTER_AN_OLDER; i++) {
            assertThat(after(true, NEWER)).isFalse();
        }

        assertThat(after(true, NEWER)).isTrue();
    }
}
