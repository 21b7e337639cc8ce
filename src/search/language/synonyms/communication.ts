export const COMMUNICATION = `
message post chat
text sms mms > message
direct-message dm private-message private-chat > dm
thread conversation discussion topic
channel room chat-room chatroom
email mail e-mail
inbox mailbox
inbox unread > notification inbox
recipient addressee
newsletter campaign mailing
audience segment mailing-list
announcement news bulletin
emoji emoticon emote
poll survey vote questionnaire
vote voter > answer
form questionnaire
slash-command > command interaction
phone telephone
dial ring phone phone-call > call
caller > call member participant
conference meeting group-call conference-call bridge
queue waiting-line line waiting on-hold
recording record tape
voicemail > recording
toll-free freephone
webhook hook callback
called-back call-back get-notified be-notified listener > webhook callback subscription
event activity history timeline feed
happened happening going-on lately recently > event activity recent
stream streaming live real-time realtime
websocket ws socket
websocket > stream
greeting welcome onboarding
moderation harmful unsafe abuse spam toxic offensive inappropriate
language locale
translate translation foreign
address location street postal
country region nation
`;
