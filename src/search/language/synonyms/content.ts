export const CONTENT = `
file document doc attachment
pdf spreadsheet upload > file document
attached > attachment
folder directory dir
content body data raw
inside contain contained content > item content
item entry element record node row
chunk part piece
chunked multipart resumable > upload session part
image picture photo pic screenshot poster artwork cover illustration
image picture photo video mms > media attachment
thumbnail preview
video clip movie film footage
audio sound voice speech
recording > audio
spoken speak aloud tts text-to-speech narrate > speech audio
transcript transcription transcribe caption subtitle speech-to-text dictation
archive zip tarball tar bundle
tarball tar zip > export
trash recycle-bin bin deleted trashed
metadata property attribute field
option choice enum dropdown picklist
pick choose select selectable > option
schema definition structure
taxonomy hierarchy tree
link url
bookmark shortcut > link
public-link shareable public-url > shared link
signature sign e-sign esign signing e-signature
page article post
table sheet spreadsheet
song track tune music
album record
artist singer band musician
actor actress cast director directed crew starring starred acted > credit cast person
tv series television
genre category
similar related alike
recommend recommendation suggest suggestion
popular trending top hot
latest newest recent last most-recent
upcoming next future
ai llm model
train training fine-tune finetune > tuning fine training
vector embedding
knowledge-base rag semantic > vector store index
assistant agent bot
prompt input
completion answer generation response
function tool
result output outcome
`;
