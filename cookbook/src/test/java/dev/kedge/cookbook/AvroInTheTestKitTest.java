package dev.kedge.cookbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Input;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.test.TopologyTest;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.util.Utf8;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.Test;

/** It is here so that the test kit's own tests run without Avro and Protobuf. */
@TopologyTest(
        value = {AvroInTheTestKitTest.Rows.class, AvroInTheTestKitTest.Previous.class},
        properties = "kedge.distributed=true")
class AvroInTheTestKitTest extends RecipeTest {

    private static final Schema ROW =
            SchemaBuilder.record("Row").fields().requiredString("text").endRecord();

    static class NeedsARegistry implements Deserializer<GenericRecord> {
        @Override
        public GenericRecord deserialize(String topic, byte[] data) {
            throw new SerializationException("Unknown magic byte");
        }
    }

    @Spout(
            name = "rows",
            topics = "rows",
            keyDeserializer = NeedsARegistry.class,
            valueDeserializer = NeedsARegistry.class)
    static class Rows {
        @Read
        GenericRecord read(ConsumerRecord<GenericRecord, GenericRecord> record) {
            return record.value();
        }
    }

    @Bolt("previous")
    static class Previous {
        @Input(from = "rows")
        GenericRecord swap(GenericRecord row, State<GenericRecord> last) {
            GenericRecord previous = last.orElse(row("none"));
            last.set(row);
            return previous;
        }
    }

    private static GenericRecord row(String text) {
        return new GenericRecordBuilder(ROW).set("text", new Utf8(text)).build();
    }

    @Test
    void recordsAreSentAsKeysAndValuesAndBytesStillMeetTheDeserializer() {
        topology.send("rows", row("k"), row("a"));
        topology.send("rows", row("other"), row("b"));
        topology.send("rows", row("k"), row("c"));
        topology.send("rows", row("k"), new byte[] {1});

        assertThat(topology.emitted("previous", "default", GenericRecord.class))
                .containsExactly(row("none"), row("none"), row("a"));
        assertThat(topology.deadLetters()).singleElement().asString().contains("Unknown magic byte");
    }
}
