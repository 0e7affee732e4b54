package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.TopologyOperations;
import dev.kedge.test.DeadLetter;
import dev.kedge.test.TopologyTest;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.persistence.autoconfigure.EntityScan;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.jdbc.core.JdbcTemplate;

@TopologyTest(
        value = {OrderSpout.class, JpaInvoices.class, JpaInvoicesTest.Entities.class},
        properties = "kedge.state.store=jdbc")
@ImportAutoConfiguration({
    DataSourceAutoConfiguration.class,
    HibernateJpaAutoConfiguration.class,
    JdbcTemplateAutoConfiguration.class,
    TransactionAutoConfiguration.class
})
class JpaInvoicesTest extends RecipeTest {

    @TestConfiguration(proxyBeanMethods = false)
    @EntityScan(basePackageClasses = JpaInvoices.class)
    static class Entities {}

    @Autowired
    JdbcTemplate jdbc;

    @Autowired
    TopologyOperations operations;

    private List<Long> amounts() {
        topology.advance(Duration.ofSeconds(30));
        return jdbc.queryForList("SELECT amount FROM invoice ORDER BY amount", Long.class);
    }

    @Test
    void anEntityAndItsMarkAreCommittedTogetherOrNotAtAll() {
        order("a", "shop", 1);
        order("a", "shop", 1);
        topology.redeliver();
        assertThat(amounts()).containsExactly(1L);
        assertThat(topology.emitted("invoices", "default", String.class)).containsExactly("invoice-1", "invoice-1");

        // Hibernate sends the insert only at the commit, after the mark has been written.
        order("b", "a name that is longer than its column", 2);
        assertThat(amounts()).containsExactly(1L);
        assertThat(topology.deadLetters()).extracting(DeadLetter::key).containsExactly("b");
        assertThat(topology.emitted("invoices", "default", String.class)).hasSize(2);
        jdbc.execute("ALTER TABLE invoice ALTER COLUMN merchant_id VARCHAR(100)");
        operations.replayDeadLetters("orders");
        assertThat(amounts()).containsExactly(1L, 2L);

        jdbc.execute("ALTER TABLE kedge_mark_row ADD CONSTRAINT unwritable CHECK (retention < 0) NOCHECK");
        order("c", "shop", 3);
        assertThat(amounts()).containsExactly(1L, 2L);
        jdbc.execute("ALTER TABLE kedge_mark_row DROP CONSTRAINT unwritable");
        topology.advance(Duration.ofMinutes(2));
        assertThat(amounts()).containsExactly(1L, 2L, 3L);
        assertThat(topology.deadLetters()).hasSize(1);
    }
}
