package dev.kedge.cookbook;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import dev.kedge.Bolt;
import dev.kedge.Idempotent;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.cookbook.rides.Earnings;
import dev.kedge.cookbook.rides.Ride;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;

/**
 * Reads, stores and publishes the messages of src/main/protobuf/rides.proto. State and hops need no set-up. The topics
 * need a serializer and a deserializer, as for a listener; with a schema registry, name the registry's classes instead.
 */
final class ProtobufRides {

    private ProtobufRides() {}

    @Spout(name = "rides", topics = "rides", valueDeserializer = RideDeserializer.class)
    static class Rides {
        @Read
        Ride read(Ride ride) {
            return ride;
        }
    }

    @Bolt("earnings")
    @Publish(topic = "earnings", serializer = MessageSerializer.class)
    static class Earn {
        @Input(from = "rides", groupBy = "driver")
        @Idempotent("rideId")
        Earnings add(Ride ride, State<Earnings> state) {
            Earnings before = state.orElse(Earnings.getDefaultInstance());
            // Built from the stored message, it keeps the fields that only a later release knows.
            Earnings after = before.toBuilder()
                    .setDriver(ride.getDriver())
                    .setRides(before.getRides() + 1)
                    .setTotalCents(before.getTotalCents() + ride.getFareCents())
                    .build();
            state.set(after);
            return after;
        }
    }

    static class RideDeserializer implements Deserializer<Ride> {
        @Override
        public Ride deserialize(String topic, byte[] data) {
            try {
                return Ride.parseFrom(data);
            } catch (InvalidProtocolBufferException e) {
                throw new SerializationException("The record is not a Ride: " + e.getMessage());
            }
        }
    }

    static class MessageSerializer implements Serializer<Message> {
        @Override
        public byte[] serialize(String topic, Message message) {
            return message.toByteArray();
        }
    }
}
