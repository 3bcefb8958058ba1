// A prompt builder that keeps its lanes: it returns pieces, and `text` joins them for the model.

export type Piece = string | { lane: string; text: string };
export type Turn = { memories: string[] };

export function buildSystemPrompt(turn: Turn): Piece[] {
  const pieces: Piece[] = [{ lane: "base prompt", text: "You are Shopbot 🫖. Answer briefly." }];
  if (turn.memories.length > 0) pieces.push("\n\n", { lane: "memory", text: turn.memories.join("\n") });
  return pieces;
}

export const text = (pieces: Piece[]) => pieces.map((piece) => (typeof piece === "string" ? piece : piece.text)).join("");
