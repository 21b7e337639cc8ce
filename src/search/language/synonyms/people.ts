export const PEOPLE_AND_ACCESS = `
user person member account
who someone somebody everyone everybody anyone > user member person participant
colleague coworker teammate employee staff human individual player student worker > user member person
participant attendee member guest
attending interested rsvp going-to > attendee participant user
collaborator contributor member collaboration
belong part-of member-of > membership member
member > membership
customer client buyer shopper payer subscriber
seller vendor merchant supplier partner
seller vendor merchant > account
contact lead prospect
deal opportunity
applicant candidate application
organization org organisation company workspace tenant enterprise business
team group squad department crew
division department segment unit partition
community server > guild community
admin administrator superuser moderator
owner ownership
outside external third-party guest
manager boss supervisor report-to reporting-line org-chart > manager org hierarchy
my mine myself me own am-i do-i have-i i-am i-have i-own > me current authenticated self my
current logged-in signed-in who-am-i whoami > me current authenticated self
profile account
subaccount sub-account > account
avatar profile-picture profile-photo profile-image icon logo
nickname alias nick display-name
username handle login
permission access right privilege grant acl entitlement
access write-access read-access > collaborator member membership permission
allowed-to > permission
role permission rank
key token credential
secret password credential passphrase
encrypted sensitive > secret
temporary short-lived ephemeral one-time expiring
two-factor 2fa mfa otp totp
single-sign-on sso saml oidc
session login
certificate cert tls ssl
gpg pgp
bot service-account machine-user
identity kyc id-check
badge award achievement
consent permission agreement
term agreement tos eula terms-of-service
policy rule
retention retain keep
legal-hold litigation > legal hold
compliance governance
classification sensitivity confidential
private hidden visibility
public visibility
vulnerability advisory cve security
audit trail who-did > audit log activity
`;
