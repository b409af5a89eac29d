package dev.belay.compatibility.ledgers;

import dev.belay.Belay;
import dev.belay.Caller;
import dev.belay.Outcome;
import dev.belay.Task;
import java.util.ArrayList;
import java.util.List;

/** One of the calls that made the fixtures. Its name is in its arguments, so no two are equal. */
record Call(Request request, Ending ending, boolean named) {
    static final String CARD = "4242424242424242";
    static final String PIN = "pin-314159";

    enum Request {
        SENSITIVE("charge", """
                {"cart":"%s","lines":[{"sku":"A","price":0.10}],"due":"2027-05-01","card":"4242424242424242"}"""),
        KEYED_AND_SENSITIVE("setPin", """
                {"account":"%s","pin":"pin-314159"}"""),
        TYPED_NULLS("mail", """
                {"text":"Grüße, %s","copyTo":null,"headers":{"cc":null}}"""),
        TOOL_SET_NULL("assign", """
                {"id":"%s","owner":null}"""),
        MCP("shop_update", """
                {"id":"%s"}"""),
        MCP_NULL("shop_update", """
                {"id":"%s","due":null}"""),
        MCP_NESTED_NULLS("shop_update", """
                {"id":"%s","due":"2027-05-01","details":{"note":null,"tags":["a",null],"price":12.5}}"""),
        KEYED_APPROVAL("refund", """
                {"returnId":"%s","amount":"12.50"}"""),
        MCP_NULL_APPROVAL("shop_close", """
                {"id":"%s","owner":null}""");

        final String tool;
        private final String arguments;

        Request(String tool, String arguments) {
            this.tool = tool;
            this.arguments = arguments;
        }
    }

    /** How far the call had come when its worker died. */
    enum Ending {
        TOMBSTONE,
        REPORTED,
        UNREPORTED,
        AWAITING_APPROVAL,
        DECLINED,
        DEFERRED,
        IN_DOUBT,
        RUNNING
    }

    /** In the order in which they were made. */
    static List<Call> all() {
        List<Call> calls = new ArrayList<>();
        for (Ending ending : Ending.values()) {
            for (Request request : Request.values()) {
                boolean approval = request == Request.KEYED_APPROVAL || request == Request.MCP_NULL_APPROVAL;
                boolean made = switch (ending) {
                    case TOMBSTONE -> request == Request.KEYED_AND_SENSITIVE;
                    case AWAITING_APPROVAL, DECLINED -> approval;
                    default -> !approval;
                };
                if (made) {
                    calls.add(new Call(request, ending, true));
                }
            }
            // Only these endings hold back the equal call of another unnamed conversation.
            if (List.of(Ending.UNREPORTED, Ending.IN_DOUBT, Ending.RUNNING).contains(ending)) {
                for (Request request : List.of(Request.SENSITIVE, Request.MCP, Request.MCP_NULL)) {
                    calls.add(new Call(request, ending, false));
                }
            }
        }
        return calls;
    }

    String name() {
        return request + "." + ending + (named ? "" : ".unnamed");
    }

    String arguments() {
        return request.arguments.formatted(name());
    }

    Task open(Belay belay) {
        return belay.task(
                named ? Caller.conversation(name()).withTenant("acme").withPrincipal("u-7") : Caller.unnamed());
    }

    Outcome send(Task task) {
        return task.call(request.tool, arguments());
    }

    Outcome send(Belay belay) {
        try (Task task = open(belay)) {
            return send(task);
        }
    }
}
