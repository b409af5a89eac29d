package dev.belay.agent;

import dev.belay.Caller;
import dev.belay.FailureClass;
import dev.belay.spi.Invocation;
import dev.belay.spi.agent.Agent;
import dev.belay.spi.agent.CallResult;
import dev.belay.spi.agent.Delivery;
import dev.belay.spi.agent.Ending;
import dev.belay.spi.agent.Message;
import dev.belay.spi.agent.Message.Call;
import dev.belay.spi.agent.Message.Role;
import dev.belay.spi.agent.ModelClient;
import dev.belay.spi.agent.Turn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A whole adapter, for an invented framework whose model is a function from lines to a line. */
final class TinyAdapter implements Message.Format<TinyAdapter.Line>, ModelClient<TinyAdapter.Line, TinyAdapter.Line> {
    /** The framework's message. It makes or answers at most one call, whose arguments are the text of a reply. */
    record Line(String from, String tool, String text, Map<String, Object> extras) {}

    final List<Line> history = new ArrayList<>();

    private final Agent agent;
    private final Function<List<Line>, Line> model;

    TinyAdapter(Agent agent, Function<List<Line>, Line> model) {
        this.agent = agent;
        this.model = model;
    }

    String chat(Caller caller, String question) throws Throwable {
        Turn<Line> turn = agent.begin(caller, this, () -> "chat");
        turn.delivery().reads(Delivery.Channel.WHOLE_ANSWER);
        turn.userWrote(question);
        history.add(new Line("USER", "", question, Map.of()));
        String answer = null;
        Ending ending;
        try {
            answer = converse(turn, new Invocation(caller.conversationId(), null));
            ending = turn.end(answer);
        } catch (Throwable e) {
            ending = turn.fail(e, FailureClass.UNCLASSIFIED);
        }
        if (ending.error() != null) {
            throw ending.error();
        }
        return ending.text(answer);
    }

    private String converse(Turn<Line> turn, Invocation invocation) {
        while (true) {
            Line reply = turn.ask(history, this, invocation).message();
            history.add(reply);
            List<Call> calls = read(reply).calls();
            if (calls.isEmpty()) {
                return reply.text();
            }
            for (Call call : calls) {
                CallResult result = turn.result(call);
                history.add(new Line("TOOL", call.name(), result.text(), result.attributes()));
            }
        }
    }

    @Override
    public Message read(Line line) {
        Role role = Role.valueOf(line.from());
        boolean makesCall = role == Role.ASSISTANT && !line.tool().isEmpty();
        List<Call> calls =
                line.tool().isEmpty() ? List.of() : List.of(new Call(null, line.tool(), makesCall ? line.text() : ""));
        return new Message(role, makesCall ? List.of() : List.of(line.text()), calls, null, 0, false, line.extras());
    }

    @Override
    public Line write(Message message, Line original) {
        Call call = message.calls().isEmpty()
                ? new Call(null, "", "")
                : message.calls().get(0);
        String text = message.texts().isEmpty() ? call.arguments() : message.text();
        return new Line(message.role().name(), call.name(), text, message.attributes());
    }

    @Override
    public String dependency() {
        return "tiny";
    }

    @Override
    public NotePosition notePosition() {
        return NotePosition.SYSTEM_MESSAGE;
    }

    @Override
    public Object send(List<Line> messages, int replyLimit) {
        return model.apply(messages);
    }

    @Override
    public Line reply(Line response) {
        return response;
    }
}
